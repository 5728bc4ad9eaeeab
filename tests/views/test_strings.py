import ast
import re
from pathlib import Path
from string import Formatter
from typing import get_args

from bot.core.discussion import Status
from bot.core.errors import Fault
from bot.core.spending import Caps
from bot.views.strings import catalogue

ROOT = Path(__file__).parents[2]
ENGLISH, JAPANESE = catalogue("en"), catalogue("ja")
SECTIONS = {key.partition(".")[0] for key in ENGLISH}
KEY = re.compile(rf"(?:{'|'.join(SECTIONS)})\.(?!json$)[a-z0-9_]+")


def placeholders(template):
    return {name.partition(".")[0] for _, name, _, _ in Formatter().parse(template) if name is not None}


def source_nodes():
    for path in (*ROOT.glob("bot/**/*.py"), *ROOT.glob("cogs/*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            yield f"{path.relative_to(ROOT)}:{getattr(node, 'lineno', 0)}", node


def key_in(node):
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return node.value if is_text and KEY.fullmatch(node.value) else None


def test_both_languages_have_the_same_keys_and_placeholders():
    assert ENGLISH.keys() == JAPANESE.keys()
    assert [key for key in ENGLISH if placeholders(ENGLISH[key]) != placeholders(JAPANESE[key])] == []


def test_every_key_in_the_source_exists():
    nodes = list(source_nodes())
    # The fixed start of a key that is completed at run time is not itself a key.
    starts = {part for _, node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    named = {key: place for place, node in nodes if (key := key_in(node)) and node not in starts}
    assert len(named) > 100
    assert {key: place for key, place in named.items() if key not in ENGLISH} == {}


def test_every_call_that_names_a_key_fills_its_placeholders():
    unfilled, checked = {}, 0
    for place, call in source_nodes():
        if isinstance(call, ast.Call) and call.args and (key := key_in(call.args[-1])) in ENGLISH:
            given = {keyword.arg for keyword in call.keywords}
            checked += 1
            if None not in given and (missing := placeholders(ENGLISH[key]) - given):
                unfilled[place] = missing
    assert checked > 100 and unfilled == {}


def test_keys_made_from_a_type_s_values_exist():
    keys = {
        *(f"models.{fault}" for fault in Fault),
        *(f"caps.{cap}" for cap in Caps.model_fields),
        *(f"status.{status}" for status in get_args(Status)),
    }
    assert keys - ENGLISH.keys() == set()
