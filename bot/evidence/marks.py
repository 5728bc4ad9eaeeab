"""The marks that code puts in a statement, and the removal of any that a model wrote itself."""

import re

from bot.core.sources import Citation

UNSOURCED = "[?]"
"""After a figure or a quotation that no source at hand gives, and in place of a number that none has."""
REMOVED = "[…]"
"""Where a link stood, or an overlong statement was cut."""
_SIGNS = {"cited": "", "found": "✓", "not_found": "✗", "too_short": "?", "translated": "⇄", "unchecked": "?"}

_WORD = r"(?:(?:sources?|refs?\.?|references?|cite|citation|doc|資料|出典|文献|参考)[\s:：#]{0,2})"
_NUMBERS = rf"(?P<numbers>\d{{1,3}}(?:(?:\s?[,，、;&–-]\s?|,? and ){_WORD}?\d{{1,3}}){{0,7}})"
# A page or a tick may follow the number, but "[45% of pupils]" and "[1 in 5]" are prose.
_DETAIL = (
    r"(?:(?!\s?[%％]|[.,]\d)\s?(?:[^\w\s\[\]()（）【】]|pp?\b|page|found|verified)[^\[\]()（）【】]{0,60})?"
)
_CITATION = re.compile(
    rf"(?:[\[［【〔]\^?\s?(?:{_WORD}|[s#])?|[(（](?:see )?{_WORD}){_NUMBERS}{_DETAIL}\s?[\]］】〕)）]",
    re.IGNORECASE,
)
_TICK = re.compile(
    r" ?(?:[✓✔✅☑🗸🗹🔍🔎⇄]\ufe0f?|√(?![\w(])|:\w{0,9}check(?:_mark)?:|&(?:check|#1000[34]|#x271[34]);)"
)
_CLAIM_OF_CHECKING = re.compile(
    r" ?(?:[\[(（【][^\[\]()（）【】]{0,3}"
    r"(?:(?:not )?found in (?:the )?source|(?:fact-)?checked|verified|confirmed"
    r"|確認済み?|検証済み?|資料内に確認)"
    r"[^\w\[\]()（）【】]{0,3}[\])）】]|\[[\s?✗✘❌❎⇄]{0,4}\]|\[cite_start\]|\( ?\)|（）)"
    r"|^ ?(?:found in source|資料内に確認)[:：]",
    re.IGNORECASE,
)
_LOOKS_LIKE_A_NUMBER = re.compile(r"\[(?!\d{1,3}\])(\s?\d[^\[\]]{0,200})\]")
_MOST_PASSES = 4

_MARKDOWN_LINK = re.compile(
    r"!?\[([^\[\]]{0,200})\]\(\s*<?(?:[a-z]{2,10}:|[\w-]{1,63}\.[a-z])(?:[^()\s]|\([^()\s]{0,99}\)){1,2000}\)",
    re.IGNORECASE,
)
_HOST = r"(?:[a-z0-9-]{1,63}\.){1,5}(?:com|org|net|edu|gov|int|info|io|gg|ly|jp|uk|eu|de|fr|ca|au)"
# A host alone, such as Amazon.com, is a name unless it stands in brackets as a citation would.
_ADDRESS = (
    r"(?:[a-z]{2,10}://|(?<![a-z0-9.-])(?:www\.|arxiv: ?\d|"
    rf"(?:doi:? ?)?10\.\d{{4,9}}/|{_HOST}/))(?:\([!-'*-~]{{0,99}}\)|[!#-'*-;=?-~]){{0,2000}}(?<![.,;:!?'])"
)
_ASIDE_LINK = re.compile(
    rf" ?[(<（\[](?:see |source: ?|出典[:：])?(?:{_ADDRESS}|{_HOST})[)>）\]]", re.IGNORECASE | re.ASCII
)
_LINK = re.compile(rf"{_ADDRESS}|[a-z]{{2,10}}://", re.IGNORECASE | re.ASCII)
_MARK = re.compile(r" ?\[(?:\d{1,3}(?: [✓✗?⇄])?|[✗?])\]")
_TICKED = re.compile(r"\[(\d{1,3}) ?[✓✔⇄]\ufe0f?\]")
# Every pattern here needs a digit or some other sign, "www." aside. Most sentences have none.
_BARE_PROSE = re.compile(r"[A-Za-z ,.'’!?\-、。ぁ-ヿ一-鿿]*")
PLAIN_CITATION = re.compile(r"\[(\d{1,3})\]")


def mark(citation: Citation) -> str:
    written = "[" + f"{citation.source or ''} {_SIGNS[citation.result]}".strip() + "]"
    return written + UNSOURCED * (citation.result == "translated" and not citation.context)


def without_marks(text: str) -> str:
    return _MARK.sub("", text) if "[" in text else text


def is_doubted(text: str) -> bool:
    """Whether code marked a figure or a quotation in it as not found."""
    return UNSOURCED in text or "✗]" in text


def without_ticks(text: str) -> str:
    """Remove ticks from a member's words, which stand among checked statements. Nothing else changes."""
    return _TICKED.sub(r"[\1]", text)


def without_links(text: str) -> str:
    if _BARE_PROSE.fullmatch(text) and "www." not in text.lower():
        return text
    labelled = _MARKDOWN_LINK.sub(lambda link: f"[{link[1]}]" if link[1].isdigit() else link[1], text)
    return _LINK.sub(REMOVED, _ASIDE_LINK.sub("", labelled))


def with_plain_citations(text: str) -> str:
    """`[1 ✓]`, `(Source 1)` and `［１］` all become `[1]`, and other claims of having been checked go."""
    if _BARE_PROSE.fullmatch(text):
        return text
    for _ in range(_MOST_PASSES):  # Removing one can uncover another, as in `[[✓]✓]`.
        cited = _CITATION.sub(_plain, _TICK.sub("", text))
        previous, text = text, _CLAIM_OF_CHECKING.sub("", cited)
        if text == previous:
            return _LOOKS_LIKE_A_NUMBER.sub(r"(\1)", text)
    return re.sub(r"[\[\]]", "", text)


def as_unchecked(text: str) -> str:
    """Remove marks and links from a model's unreviewed words, so that nothing in them looks checked."""
    return without_marks(with_plain_citations(without_links(text))).strip()


def _plain(match: re.Match[str]) -> str:
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?:\s?[–-]\s?(\d+))?", match["numbers"]):
        numbers += range(int(first), min(int(last or 0), int(first) + 9) + 1) or [int(first)]
    return "".join(f"[{number}]" for number in numbers)
