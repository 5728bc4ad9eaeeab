"""The frame of every export: what it is made with, its common fields, and how text stays text in it."""

import json
import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from hashlib import sha256
from importlib.resources import files
from urllib.parse import quote

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from bot.core.diagram import Painter
from bot.core.state import State
from bot.views.post import Line
from bot.views.strings import say

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>#|~&$]")
_STYLES = {"text": "{}", "heading": "**{}**", "note": "*{}*", "quote": "> {}"}
_BLOCK_START = re.compile(r"^(\d*)([-+=.)])")


@dataclass(frozen=True, slots=True)
class ExportContext:
    links: Mapping[int, str]
    """The address of each event's Discord message, by its `seq`."""
    painter: Painter
    focus: int = 0
    """What a picture should centre on; 0 leaves it to the format."""


def title_of(state: State) -> str:
    return state.opened.topic or say(state.language, "debate.erased")


def json_document(state: State, **content: object) -> bytes:
    """A JSON export: the fields that every format has, then `content`."""
    document = {
        "discussion": state.id,
        "format": state.opened.format,
        "topic": state.opened.topic,
        "language": state.language,
        "status": state.status,
        "started_at": iso_time(state.records[0].at),
        "sources": [
            {"source": number, "title": source.title, "url": source.url, "credit": source.credit}
            for number, source in enumerate(state.sources, 1)
            if source.text
        ],
    }
    return (json.dumps(document | content, ensure_ascii=False, indent=2) + "\n").encode(errors="replace")


def iso_time(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")


def printable(text: str) -> str:
    return _CONTROL.sub("", text)


def web_address(url: str) -> str:
    """The URL, made safe inside quotes and brackets; empty unless it is http(s)."""
    is_web = url.startswith(("http://", "https://"))
    return quote(printable(url), safe="%/:?&=#~+,;@!$*") if is_web else ""


def markdown_text(text: str) -> str:
    """The text on one line, with Markdown escaped."""
    escaped = _MARKDOWN.sub(r"\\\g<0>", " ".join(printable(text).split()))
    return _BLOCK_START.sub(r"\1\\\2", escaped)


def markdown_link(text: str, url: str) -> str:
    address = web_address(url)
    return f"{markdown_text(text)} [↗]({address})" if address else markdown_text(text)


def markdown_blocks(line: Line) -> list[str]:
    *rows, last = [row for row in line.text.splitlines() if row.strip()] or [""]
    texts = (*map(markdown_text, rows), markdown_link(last, line.url))
    return [_STYLES[line.style].format(text) for text in texts if text]


def render_page(package: str, template: str, **values: object) -> bytes:
    """A page from a template in `package`, with every value escaped."""
    return printable(_environment(package).get_template(template).render(values)).encode()


@cache
def _environment(package: str) -> Environment:
    loader = ChoiceLoader([PackageLoader(package, ""), PackageLoader(__package__, "")])
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    # Styles and scripts are read, not included, since `{#` in one would start a Jinja comment.
    environment.globals["read"] = lambda name: (files(package) / name).read_text("utf-8")
    environment.filters["sha256"] = lambda text: b64encode(sha256(text.encode()).digest()).decode()
    environment.filters["web_address"] = web_address
    return environment
