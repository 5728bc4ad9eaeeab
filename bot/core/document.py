"""The text of a reference."""

from dataclasses import dataclass

PAGE_BREAK = "\f"


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    text: str
    """Paragraphs on lines of their own. A PDF's pages are separated by `PAGE_BREAK`."""
    url: str = ""
    """Where members can open it, after redirects; empty for a local file."""
    date: str = ""
    """The day of publication, as 2024-05-31; empty when the document does not state it."""
