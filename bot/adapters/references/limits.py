"""How much time and memory one reference may take."""

from dataclasses import dataclass

from bot.core.errors import FetchError

MEGABYTE = 1024 * 1024


@dataclass(frozen=True, slots=True)
class Limits:
    max_bytes: int = 30 * MEGABYTE
    """Of a file or a response, both before and after decompression."""
    max_pages: int = 1000
    """Of a PDF or a slide deck."""
    max_scanned_pages: int = 50
    """Recognising one takes seconds. Those beyond the limit are named in a warning."""
    max_pixels: int = 110_000_000
    max_entries: int = 20_000
    """In a zip-based file."""
    max_unpacked: int = 400 * MEGABYTE
    max_unpacked_text: int = 100 * MEGABYTE
    """Of its XML and HTML, which take many times their size once parsed."""
    max_characters: int = 25_000_000
    max_redirects: int = 8
    fetch_seconds: float = 90
    """For the whole download, redirects included."""
    stall_seconds: float = 10
    """A server has this long to answer, and this long again for each `stall_bytes` of the body."""
    stall_bytes: int = 32 * 1024
    parse_seconds: float = 60
    pdf_seconds: float = 300
    """For a PDF or a picture, which may need recognising."""
    parser_memory: int = 1536 * MEGABYTE
    parsers: int = 2
    """Child processes at one time."""
    references: int = 6
    """References held in memory at one time; others wait their turn."""

    def check_pages(self, count: int) -> None:
        if count > self.max_pages:
            raise FetchError("references.too_many_pages", pages=self.max_pages)

    def check_size(self, size: int) -> None:
        if size > self.max_bytes:
            raise FetchError("references.too_large", megabytes=f"{self.max_bytes / MEGABYTE:g}")
