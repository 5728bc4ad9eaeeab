"""The pieces in which a reply is checked, and how they are put together again."""

from collections.abc import Sequence

from bot.core.sentences import sentence_spans
from bot.evidence.marks import without_marks
from bot.evidence.quotes import has_open_quotation

_LONGEST_QUOTATION = 400


def unit_spans(text: str) -> list[tuple[int, int]]:
    """Sentences, except that a quotation of several stays in one piece to be checked."""
    units: list[tuple[int, int]] = []
    for start, end in sentence_spans(text):
        # A stray quotation mark must not swallow the rest of the reply.
        if (
            units
            and start - (open_from := units[-1][0]) < _LONGEST_QUOTATION
            and "\n" not in text[open_from:start]
            and has_open_quotation(text[open_from:start])
        ):
            units[-1] = (open_from, end)
        else:
            units.append((start, end))
    return units


def joined(sentences: Sequence[str]) -> str:
    """As one paragraph, in which a list's items become sentences."""
    text = ""
    for sentence in sentences:
        if (last := without_marks(text)[-1:]).isalnum():
            text += "。" if last >= "\u3040" else "."
        text += sentence if not text or text[-1] in "。！？」：" else f" {sentence}"
    return text
