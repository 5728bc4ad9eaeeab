"""Fills in the templates of exported pages. Each extends `page.html`."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from bot.views.exports.text import printable, web_address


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
