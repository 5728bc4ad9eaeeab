"""The child process. Only it imports the parsing libraries, and only those that its job needs."""

import json
import logging
import math
import sys
from contextlib import redirect_stdout, suppress

from bot.adapters.references.child import ParseJob
from bot.adapters.references.kinds import Kind
from bot.adapters.references.limits import Limits
from bot.adapters.references.tidy import tidy_text, tidy_title
from bot.core.errors import FetchError
from bot.core.sources import Document
from bot.core.text_files import decode_text


def main() -> None:
    fields = json.loads(sys.stdin.buffer.readline())
    job = ParseJob(Kind(fields["kind"]), fields["name"], fields["charset"], Limits(**fields["limits"]))
    _restrain(job)
    logging.disable()
    reply: dict[str, object]
    text = b""
    try:
        with redirect_stdout(sys.stderr):
            document = extract(job, sys.stdin.buffer.read())
        reply, text = {"title": document.title, "date": document.date}, document.text.encode()
    except FetchError as error:
        reply = {"error": error.key, "values": error.values}
    except (MemoryError, RecursionError):
        reply = {"error": "references.too_complex"}
    except ImportError as error:
        reply = {"error": "references.parser_failed", "cause": f"ImportError for {error.name}"}
    except Exception as error:
        # A damaged file can make the parsers raise anything at all.
        reply = {"error": "references.damaged", "cause": type(error).__name__}
    sys.stdout.buffer.writelines((json.dumps(reply).encode(), b"\n", text))


def extract(job: ParseJob, content: bytes) -> Document:
    if job.kind == Kind.FEED:
        from bot.adapters.references.feed import read_feed

        return read_feed(content, job.name, job.charset)
    if job.kind == Kind.PDF:
        from bot.adapters.references.pdf import read_pdf

        document = read_pdf(content, job.limits.max_pages)
    elif job.kind == Kind.HTML:
        from bot.adapters.references.page import meta_charset, read_page

        document = read_page(_decode(content, job.charset, meta_charset(content)))
    else:
        from bot.adapters.references.plain import read_plain

        document = read_plain(_decode(content, job.charset), job.name)
    if len(document.text) > job.limits.max_characters:
        raise FetchError("references.too_much_text", characters=f"{job.limits.max_characters:,}")
    text = tidy_text(document.text)
    if not any(map(str.isalnum, text)):
        raise FetchError("references.no_text")
    title = tidy_title(document.title) or tidy_title(job.name) or tidy_title(text[:80])
    return Document(title, text, date=document.date)


def _decode(content: bytes, *labels: str) -> str:
    try:
        return decode_text(content, *labels)
    except ValueError:
        raise FetchError("references.wrong_type") from None


def _restrain(job: ParseJob) -> None:
    if sys.platform == "win32":
        return
    import resource

    # The processor limit ends a child whose parent was killed before it could enforce the deadline.
    for kind, limit in (
        (resource.RLIMIT_AS, job.limits.parser_memory),
        (resource.RLIMIT_CPU, math.ceil(job.seconds) + 1),
        (resource.RLIMIT_CORE, 0),
    ):
        with suppress(ValueError, OSError):
            resource.setrlimit(kind, (limit, limit))
