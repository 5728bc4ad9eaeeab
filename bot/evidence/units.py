"""The pieces in which a reply is checked, and how they are put together again."""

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


def separator(text: str, gap: str) -> str:
    """What joins the next sentence to this text, in one paragraph. `gap` is what the writer put there."""
    if not text:
        return ""
    if "\n" not in gap:
        return " " * bool(gap)
    last = without_marks(text)[-1:]
    # The items of a list become sentences.
    if last >= "\u3000":
        return "。" * last.isalnum()
    return ". " if last.isalnum() else " "
