"""Documents, the sources that they become, and what statements take from them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, Self

from bot.core.causes import Cause
from bot.core.frozen import Frozen

PAGE_BREAK = "\f"

OnProgress = Callable[[int, int], None]
"""Told how many pages have been read, and how many there are."""


class Pages(Frozen):
    """What the parts of a text between `PAGE_BREAK`s are, so that a citation can name one."""

    unit: Literal["page", "slide", "chapter", "time"] = "page"
    labels: tuple[str, ...] = ()
    """Each part's title or time. Without them, the parts go by their numbers."""
    scanned: tuple[int, ...] = ()
    """The parts, counted from 1, whose text was recognised in a picture."""

    def is_scanned(self, page: int | None) -> bool:
        """Whether that part was recognised in a picture; with None, whether any was."""
        return page in self.scanned if page else bool(self.scanned)


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    text: str
    """A paragraph on each line. Pages, slides or chapters are separated by `PAGE_BREAK`."""
    url: str = ""
    """Where members can open it, after redirects; empty for a local file."""
    date: str = ""
    """The day of publication, as 2024-05-31; empty when the document does not state it."""
    pages: Pages = field(default_factory=Pages)
    warnings: tuple[Cause, ...] = ()
    """What was skipped, or may have been misread. They hold none of the document's words."""


class Source(Frozen):
    title: str
    text: str
    url: str = ""
    credit: str = ""
    """Where a search found it; empty for one of the members' readings."""
    date: str = ""
    """The day of publication, as 2024-05-31; empty when unknown."""
    pages: Pages = Pages()

    @classmethod
    def of(cls, document: Document, credit: str = "") -> Self:
        fields = {name: getattr(document, name) for name in ("title", "text", "url", "date", "pages")}
        return cls(credit=credit, **fields)


class Citation(Frozen):
    """A statement's use of a source, and the result of checking it. Made by code, never by a model."""

    source: int
    """The source's number, from 1; 0 for a quotation that names no source and is in none."""
    quote: str = ""
    result: Literal["cited", "found", "not_found", "too_short", "translated", "unchecked"] = "cited"
    """`unchecked` is a quotation that nearly matches text that was recognised in a picture."""
    context: str = ""
    """The sentence around a quotation that was found, or the one that a translated quotation renders."""
    page: int | None = None
    offset: int | None = None
    """The position in the source's text, when known."""

    def reworded(self, change: Callable[[str], str]) -> Self:
        return self.model_copy(update={"quote": change(self.quote), "context": change(self.context)})


class GroundedBy(Frozen):
    """Google's own sources for a statement. We show them, and never fetch or check them."""

    links: tuple[tuple[str, str], ...]
    queries: tuple[str, ...]

    def reworded(self, change: Callable[[str], str]) -> Self:
        return self.model_copy(update={"queries": tuple(map(change, self.queries))})


@dataclass(frozen=True, slots=True)
class Upload:
    """A file as a member gave it."""

    name: str
    content: bytes


class MadeFile(Frozen):
    """A file that a discussion hands over."""

    name: str
    size: int
    digest: str
