"""The marks that code puts in a statement, and the removal of any that a model wrote itself."""

import re
import unicodedata

from bot.core.sources import Citation

UNSOURCED = "[?]"
"""After a sentence with a figure that is in no source."""
_SIGNS = {"cited": "", "found": "✓", "not_found": "✗", "too_short": "?"}

_WORD = r"(?:sources?|refs?\.?|references?|資料|出典)"
_NUMBERS = r"(?P<numbers>\d{1,3}(?:\s?[,，、;&]\s?\d{1,3}){0,5})(?!\d)"
_CITATION = re.compile(
    rf" ?(?:[\[［【]\^?\s?{_WORD}?[\s:：]{{0,2}}|[(（]{_WORD}[\s:：]{{0,2}})"
    rf"{_NUMBERS}[^\[\]()（）【】]{{0,24}}[\]］】)）]",
    re.IGNORECASE,
)
_CLAIM_OF_CHECKING = re.compile(
    r" ?(?:[\[(（【][^\[\]()（）【】]{0,3}"
    r"(?:(?:not )?found in (?:the )?source|verified|checked|confirmed|確認済み?|検証済み?|資料内に確認)"
    r"[^\[\]()（）【】]{0,12}[\])）】]|\[[\s✓✔✅☑✗✘❌?\ufe0f]{0,4}\]|[✓✔✅☑🗸✗✘❌🔍🔎]\ufe0f?)",
    re.IGNORECASE,
)
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]{0,200})\]\(\s*<?[a-z]{2,10}:[^()\s]{1,2000}\)", re.IGNORECASE)
_ADDRESS = re.compile(
    r" ?[(<（]?(?:[a-z]{2,10}://|\bwww\.|\bdoi:\s?10\.|\bdiscord\.gg/)[!-~]*?(?:[)>）]|(?=[.,;:!?]*(?:[^!-~]|$)))",
    re.IGNORECASE,
)
_MARK = re.compile(r" ?\[(?:\d{1,3}(?: [✓✗?])?|[✗?])\]")
PLAIN_CITATION = re.compile(r" ?\[(\d{1,3})\]")


def mark(citation: Citation) -> str:
    return "[" + f"{citation.source or ''} {_SIGNS[citation.result]}".strip() + "]"


def without_marks(text: str) -> str:
    return _MARK.sub("", text)


def without_links(text: str) -> str:
    return _ADDRESS.sub(
        "", _MARKDOWN_LINK.sub(lambda link: f"[{link[1]}]" if link[1].isdigit() else link[1], text)
    )


def with_plain_citations(text: str) -> str:
    """`[1 ✓]`, `(Source 1)` and `［１］` all become `[1]`, and other claims of having been checked go."""

    def plain(match: re.Match[str]) -> str:
        numbers = re.findall(r"\d+", unicodedata.normalize("NFKC", match["numbers"]))
        return "".join(f" [{int(number)}]" for number in numbers)

    previous = None
    while text != previous:  # Removing one can uncover another, as in `[[✓]✓]`.
        previous, text = text, _CLAIM_OF_CHECKING.sub("", _CITATION.sub(plain, text))
    return text
