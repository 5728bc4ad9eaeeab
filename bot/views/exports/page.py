"""The frame of every exported page, and how text stays text in HTML and Markdown."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from urllib.parse import quote

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from bot.views.post import Line

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufeff]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>#|~&$]")
_STYLES = {"text": "{}", "heading": "**{}**", "note": "*{}*", "quote": "> {}"}
_BLOCK_START = re.compile(r"^(\d*)([-+=.)])")


def printable(text: str) -> str:
    return _CONTROL.sub("", text)


def web_address(url: str) -> str:
    """Empty unless it is http(s). Safe inside quotes and brackets."""
    is_web = url.startswith(("http://", "https://"))
    return quote(printable(url), safe="%/:?&=#~+,;@!$*") if is_web else ""


def markdown_text(text: str) -> str:
    """On one line."""
    escaped = _MARKDOWN.sub(r"\\\g<0>", " ".join(printable(text).split()))
    return _BLOCK_START.sub(r"\1\\\2", escaped)


def markdown_link(text: str, url: str) -> str:
    address = web_address(url)
    return f"{markdown_text(text)} [↗]({address})" if address else markdown_text(text)


def markdown_blocks(line: Line) -> list[str]:
    *rows, last = [row for row in line.text.splitlines() if row.strip()] or [""]
    texts = (*map(markdown_text, rows), markdown_link(last, line.url))
    return [_STYLES[line.style].format(text) for text in texts if text]


def render(package: str, template: str, **values: object) -> bytes:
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
