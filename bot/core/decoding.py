"""Bytes to text, for files that do not say how they are encoded."""

import codecs
import re

# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_SAMPLE_BYTES = 65_536
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_NON_ASCII_RUN = re.compile(r"[^\x00-\x7f]+")
_KANA = re.compile(r"[ぁ-ヿ]")
_ALPHABETIC = re.compile(r"[\t-\r -~\xa0-\u017f\u0370-\u04ff\u2010-\u2027]")


def decode_text(content: bytes) -> str:
    """Decode a text file, with `\\n` for every line ending. Raises `ValueError` for binary content."""
    text = content.decode(guess_encoding(content), errors="replace")
    # Old editors close a file with Ctrl-Z, and some pad it with zeros.
    text = text.lstrip("\ufeff").rstrip("\x00\x1a")
    sample = text[:_SAMPLE_BYTES]
    if len(_CONTROL.findall(sample)) > 1 + len(sample) // 100:
        raise ValueError("the content is not text")
    return text.replace("\x00", "").replace("\r\n", "\n").replace("\r", "\n")


def marked_encoding(content: bytes) -> str | None:
    """The encoding that a byte order mark declares."""
    return next((encoding for mark, encoding in _MARKS if content.startswith(mark)), None)


def guess_encoding(content: bytes) -> str:
    if encoding := marked_encoding(content) or _wide_encoding(content[:_SAMPLE_BYTES]):
        return encoding
    if content.isascii():
        return "iso2022_jp" if b"\x1b$B" in content else "utf-8"
    if _is_mostly_utf8(content):
        return "utf-8"
    # Only the part from the first non-ASCII byte on can tell the encodings apart.
    start = max(0, len(content) - len(content.lstrip(bytes(range(128)))) - 1)
    sample = content[start : start + _SAMPLE_BYTES]
    scores = {encoding: _japanese_score(_decode_start(sample, encoding)) for encoding in ("cp932", "euc_jp")}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > 0 else "cp1252"


def _decode_start(sample: bytes, encoding: str) -> str:
    """Decode, leaving out a character that the end of the sample cuts in two."""
    return codecs.getincrementaldecoder(encoding)(errors="replace").decode(sample)


def _is_mostly_utf8(content: bytes) -> bool:
    """A few damaged bytes should not turn the rest into nonsense."""
    text = content.decode("utf-8", errors="ignore")
    damaged = len(content) - len(text.encode())
    return damaged * 5 <= len(text) - len(text.encode("ascii", errors="ignore"))


def _wide_encoding(sample: bytes) -> str | None:
    """UTF-16 or UTF-32 without a mark: it holds zeros or, as one line of Japanese, many 0x30 bytes."""
    has_zeros = b"\x00" in sample.rstrip(b"\x00") or (len(sample) <= 4 and b"\x00" in sample)
    if len(sample) % 2 or not (has_zeros or _CONTROL.search(sample.decode("latin-1"))):
        return None
    shares = {}
    for encoding in _WIDE:
        text = _decode_start(sample, encoding)[:2000]
        # Any two ASCII letters read as a kanji in UTF-16, so kanji count only in the company of kana.
        is_japanese = len(_KANA.findall(text)) * 20 > len(text)
        usual = sum(bool(_ALPHABETIC.match(c)) or (is_japanese and _is_usual_japanese(c)) for c in text)
        shares[encoding] = usual / max(1, len(text))
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= 0.7 else None


def _japanese_score(text: str) -> int:
    """Above zero when the non-ASCII characters look like Japanese and not like an accident."""
    score = 0
    for run in _NON_ASCII_RUN.finditer(text):
        neighbours = text[run.start() - 1 : run.start()] + text[run.end() : run.end() + 1]
        if len(run[0]) == 1 and not _KANA.match(run[0]) and re.search("[A-Za-z]", neighbours):
            # The apostrophe and the t of a Windows "don’t" are also one kanji in Shift_JIS.
            score -= 1
        else:
            score += sum(1 if _is_usual_japanese(c) else -3 if c == "\ufffd" else -1 for c in run[0])
    return score


def _is_usual_japanese(character: str) -> bool:
    """Kana, punctuation, full-width forms and the first level of JIS kanji."""
    code = character.encode("cp932", errors="ignore")
    return len(code) == 2 and (code <= b"\x98\x72")
