"""What code counts in a run, whatever the judge makes of it."""

from statistics import fmean

from bot.core.events import Passed
from bot.core.language import length_of
from bot.evidence.marks import without_marks
from bot.features.debate.state import DebateState
from bot.features.debate.statement.repetition import repetition

MEASURES = (
    "repetition",
    "statement_length",
    "statements",
    "turns_lost",
    "citing",
    "quotes_found",
    "comments_answered",
    "with_reasons",
)
SHARES = ("repetition", "citing", "quotes_found", "comments_answered", "with_reasons")
"""These run from 0 to 1."""


def measure(state: DebateState, comments: int) -> dict[str, float]:
    """A share of nothing is left out. Comments that a run ended too early to hear count as unanswered."""
    statements = state.statements
    texts = [without_marks(statement.text) for statement in statements]
    quotes = [c for s in statements for c in s.citations if c.result in ("found", "not_found")]
    observations: dict[str, list[float]] = {
        "repetition": [repetition([], texts)] if texts else [],
        "statement_length": [length_of(text, state.language) for text in texts],
        "statements": [len(statements)],
        "turns_lost": [sum(isinstance(record.event, Passed) for record in state.records)],
        "citing": [
            bool(s.grounded_by) or any(c.source and c.result != "not_found" for c in s.citations)
            for s in statements
        ],
        "quotes_found": [quote.result == "found" for quote in quotes],
        "comments_answered": [sum(len(s.answers) for s in statements) / comments] if comments else [],
        "with_reasons": [bool(statement.reasons) for statement in statements],
    }
    return {name: fmean(values) for name, values in observations.items() if values}
