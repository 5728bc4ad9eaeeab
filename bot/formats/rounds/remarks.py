"""A model's words about a debate, which no gate has checked, made fit to show."""

from bot.core.language import shorten
from bot.core.sentences import split_sentences
from bot.evidence.figures import figures
from bot.evidence.marks import as_unchecked
from bot.formats.rounds.labels import plain
from bot.formats.rounds.state import DebateState

_LENGTH = {"en": 300, "ja": 150}
_DOUBTED = ("[?]", "✗]")


def remark(state: DebateState, text: str) -> str:
    """Without links or marks, and without any sentence whose figure the debate did not establish."""
    known = figures("\n".join((state.topic, *(s.text for s in state.statements if not is_doubted(s.text)))))
    known |= figures("\n".join(point.text for point in state.points))
    sentences = split_sentences(as_unchecked(plain(text[: 4 * _LENGTH["en"]])))
    kept = (sentence for sentence in sentences if figures(sentence) <= known)
    return shorten(("" if state.language == "ja" else " ").join(kept), _LENGTH[state.language])


def is_doubted(text: str) -> bool:
    """Whether code marked a figure in it as unsourced, or a quotation as not found."""
    return any(mark in text for mark in _DOUBTED)
