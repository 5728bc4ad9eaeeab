"""The child process. Only it imports the parsing libraries, and only those that its job needs."""

import gc
import json
import logging
import math
import re
import sys
from contextlib import redirect_stdout, suppress
from dataclasses import replace

from bot.adapters.references.child import ParseJob
from bot.adapters.references.kinds import Kind
from bot.adapters.references.limits import Limits
from bot.adapters.references.tidy import tidy_text, tidy_title
from bot.core.causes import Cause
from bot.core.errors import FetchError
from bot.core.language import shorten
from bot.core.sources import Document, OnProgress
from bot.core.text_files import decode_text, stated_encoding

_CUE_TIMES = re.compile(r"^[ \t]*[\d:]{4,9}[.,]\d{1,3}\s*-->\s*[\d:]{4,9}[.,]\d", re.M)
_SUBTITLES_START = re.compile(r"\s*(?:WEBVTT|(?:\d+\s+)?[\d:]{4,9}[.,]\d{1,3}\s*-->)")
# Among all that it knows, chardet takes short Japanese and English for rare DOS and Mac encodings.
_LIKELY_ENCODINGS = ("utf-8", "cp1252", "cp932", "euc_jis_2004", "cp949", "gb18030", "big5hkscs", "cp1251")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
_LABEL_CHARS = 60
# Recognition runs on two threads.
_PROCESSORS = 2


def main() -> None:
    fields = json.loads(sys.stdin.buffer.readline())
    job = ParseJob(Kind(fields["kind"]), fields["name"], fields["charset"], Limits(**fields["limits"]))
    _restrain(job)
    logging.disable()
    # Parsers build large trees and little garbage, so frequent collections only cost time.
    gc.set_threshold(100_000)
    output = sys.stdout.buffer

    def report(done: int, total: int) -> None:
        output.write(b"[%d, %d]\n" % (done, total))
        output.flush()

    reply: dict[str, object]
    text = b""
    try:
        with redirect_stdout(sys.stderr):
            document = extract(job, sys.stdin.buffer.read(), report)
        reply = {"title": document.title, "date": document.date, "pages": document.pages.model_dump()}
        reply["warnings"] = [warning.model_dump() for warning in document.warnings]
        text = document.text.encode()
    except FetchError as error:
        reply = {"error": error.key, "values": error.values}
        if error.__cause__:
            reply["cause"] = type(error.__cause__).__name__
    output.writelines((json.dumps(reply).encode(), b"\n", text))


def extract(job: ParseJob, content: bytes, on_progress: OnProgress = lambda done, total: None) -> Document:
    """Raises nothing but `FetchError`."""
    try:
        if job.kind == Kind.FEED:
            from bot.adapters.references.feed import read_feed

            return read_feed(content, job.name, job.charset)
        return _tidied(_read(job, content, on_progress), job)
    except FetchError:
        raise
    except (MemoryError, RecursionError):
        raise FetchError("references.too_complex") from None
    except ImportError as error:
        raise FetchError("references.parser_failed") from error
    except Exception as error:
        # A damaged file can make the parsers raise anything at all.
        raise FetchError("references.damaged") from error


def _read(job: ParseJob, content: bytes, on_progress: OnProgress) -> Document:
    match job.kind:
        case Kind.PDF:
            from bot.adapters.references.pdf import read_pdf

            return read_pdf(content, job.limits, on_progress)
        case Kind.PICTURE:
            from bot.adapters.references.ocr import read_picture

            return read_picture(content, job.limits, on_progress)
        case Kind.ARCHIVE:
            return _read_archive(content, job.limits)
        case Kind.RTF:
            from bot.adapters.references.rich_text import read_rich_text

            return read_rich_text(content)
        case Kind.HTML:
            from bot.adapters.references.page import meta_charset, read_page

            text, doubts = _decode(content, job.charset, meta_charset(content))
            document = read_page(text)
        case _:
            text, doubts = _decode(content, job.charset)
            document = _read_text(text, job.name)
    return replace(document, warnings=document.warnings + doubts)


def _read_archive(content: bytes, limits: Limits) -> Document:
    from bot.adapters.references.archive import open_archive

    archive = open_archive(content, limits)
    names = archive.namelist()
    if "META-INF/container.xml" in names:
        from bot.adapters.references.book import read_book

        return read_book(archive)
    if "content.xml" in names or "encrypted-package" in names:
        from bot.adapters.references.open_document import read_open_document

        return read_open_document(archive, limits)
    if "ppt/presentation.xml" in names:
        from bot.adapters.references.slides import read_slides

        return read_slides(content, limits)
    if any(name.startswith("word/document") for name in names):
        from bot.adapters.references.word import read_word

        return read_word(archive)
    raise FetchError("references.wrong_type")


def _read_text(text: str, name: str) -> Document:
    text = _COLOUR_CODE.sub("", text)
    is_named = name.lower().endswith((".srt", ".vtt"))
    if (is_named or _SUBTITLES_START.match(text)) and _CUE_TIMES.search(text):
        from bot.adapters.references.subtitles import read_subtitles

        return read_subtitles(text)
    from bot.adapters.references.plain import read_plain

    return read_plain(text, name)


def _decode(content: bytes, *labels: str) -> tuple[str, tuple[Cause, ...]]:
    """The text, and a warning if its encoding had to be guessed."""
    doubts: tuple[Cause, ...] = ()
    if not stated_encoding(content, *labels):
        import chardet

        guess = chardet.detect(content, include_encodings=_LIKELY_ENCODINGS)["encoding"] or "utf-8"
        content, labels = content.decode(guess, errors="replace").encode(), ()
        doubts = (Cause(key="references.guessed_encoding", values={"encoding": guess}),)
    try:
        return decode_text(content, *labels), doubts
    except ValueError:
        raise FetchError("references.wrong_type") from None


def _tidied(document: Document, job: ParseJob) -> Document:
    if len(document.text) > job.limits.max_characters:
        raise FetchError("references.too_much_text", characters=f"{job.limits.max_characters:,}")
    text = tidy_text(document.text)
    if not any(map(str.isalnum, text)):
        raise FetchError("references.no_text" if job.kind == Kind.HTML else "references.no_words")
    labels = tuple(shorten(tidy_title(label), _LABEL_CHARS) for label in document.pages.labels)
    lost = text.count("\ufffd")
    doubts = (Cause(key="references.lost_characters", values={"count": lost}),) if lost else ()
    return replace(
        document,
        title=tidy_title(document.title) or tidy_title(job.name) or tidy_title(text[:80]),
        text=text,
        pages=document.pages.model_copy(update={"labels": labels}),
        warnings=document.warnings + doubts,
    )


def _restrain(job: ParseJob) -> None:
    if sys.platform == "win32":
        return
    import resource

    # The processor limit ends a child whose parent was killed before it could enforce the deadline.
    for kind, limit in (
        (resource.RLIMIT_AS, job.limits.parser_memory),
        (resource.RLIMIT_CPU, _PROCESSORS * math.ceil(job.seconds) + 1),
        (resource.RLIMIT_CORE, 0),
    ):
        with suppress(ValueError, OSError):
            resource.setrlimit(kind, (limit, limit))
