"""What a course stores, and the rule by which a missed question comes back."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.core.causes import Cause
from bot.core.discussion import Place
from bot.core.frozen import Frozen
from bot.core.language import Language
from bot.core.sources import Document, Pages

MAX_READINGS, MAX_PAGES = 100, 5000
QUESTIONS_PER_QUIZ = 3
_CHARACTERS_PER_PAGE = 3000
_DAY = 86_400
# In seconds: after a miss, and then after each right answer. After the last, it stays away.
_INTERVALS = (600, _DAY, 3 * _DAY, 7 * _DAY, 21 * _DAY)


def course_of(place: Place) -> str:
    return f"{place.server}:{place.channel}"


class Details(Frozen):
    """All of a reading but its text. These classes are stored: add fields only with defaults."""

    title: str
    url: str
    date: str
    pages: Pages
    warnings: tuple[Cause, ...]
    language: Language | None
    digest: str
    characters: int
    page_count: int
    part_count: int

    @property
    def size(self) -> int:
        """In pages. A text that has none is counted by its length."""
        has_pages = self.page_count > 1 and self.pages.unit in ("page", "slide")
        by_length = math.ceil(self.characters / _CHARACTERS_PER_PAGE)
        return max(self.page_count, by_length // 4) if has_pages else by_length

    def document(self, text: str) -> Document:
        return Document(self.title, text, self.url, self.date, self.pages, self.warnings)


@dataclass(frozen=True, slots=True)
class Reading:
    id: str
    number: int
    adder: str
    owner: str
    """The member whose file it is: the adder, or the author of the message that it was taken from."""
    details: Details


class Question(Frozen):
    id: str
    subject: str
    """The ID of its reading or debate."""
    text: str
    options: tuple[str, ...]
    right: int
    why: str
    passage: str
    """The source's own sentence, as code found it."""
    source: str
    """The title, and the page if there is one."""
    url: str = ""


class Review(Frozen):
    """Where one member stands with one question."""

    answered_at: float
    step: int | None = None
    """Its place in the intervals; None once it need not come back."""

    @property
    def due_at(self) -> float:
        return math.inf if self.step is None else self.answered_at + _INTERVALS[self.step]


def reviewed(before: Review | None, is_right: bool, now: float) -> Review:
    """Leitner's rule. A right answer before its time proves little, and changes nothing."""
    if not is_right:
        return Review(answered_at=now, step=0)
    if before is None or before.step is None:
        return Review(answered_at=now)
    if now < before.due_at:
        return before
    return Review(answered_at=now, step=before.step + 1 if before.step + 1 < len(_INTERVALS) else None)


def choose(
    questions: Sequence[Question], subject: str, reviews: Mapping[str, Review], now: float
) -> list[Question]:
    """Missed questions that are due, on any subject; then the subject's new ones; then its stalest."""
    due = sorted(
        (q for q in questions if q.id in reviews and reviews[q.id].due_at <= now),
        key=lambda q: reviews[q.id].due_at,
    )
    own = [q for q in questions if q.subject == subject and q not in due]
    own.sort(key=lambda q: reviews[q.id].answered_at if q.id in reviews else 0)
    # One place is kept for the subject that was asked for.
    kept = QUESTIONS_PER_QUIZ - 1
    has_own = any(q.subject == subject for q in due[:QUESTIONS_PER_QUIZ])
    return (due + own if has_own else due[:kept] + own + due[kept:])[:QUESTIONS_PER_QUIZ]
