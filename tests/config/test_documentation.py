import re
from pathlib import Path

import pytest

from bot.config import Settings, load_settings
from bot.config.settings import VARIABLES

ROOT = Path(__file__).parents[2]
EXAMPLE = (ROOT / ".env.example").read_text(encoding="utf-8")
PAGE = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")


def test_the_example_lists_every_setting():
    assert set(re.findall(r"(?m)^(?:# )?([A-Z_]+)=", EXAMPLE)) == {*VARIABLES, "POSTGRES_PASSWORD"}


def test_the_page_has_a_row_for_every_setting():
    first_cells = " ".join(re.findall(r"(?m)^\|([^|]+)\|", PAGE.partition("## Settings")[2]))
    assert set(re.findall(r"`([A-Z_]+)`", first_cells)) == set(VARIABLES)


@pytest.mark.parametrize("text", [EXAMPLE, re.sub(r"(?m)^# (?=[A-Z_]+=)", "", EXAMPLE)], ids=["off", "on"])
def test_the_example_shows_the_defaults(text):
    Path(".env").write_text(text, encoding="utf-8")
    assert load_settings(environ={}) == Settings()


def test_the_page_shows_the_defaults():
    defaults = dict(re.findall(r"(?m)^\| `([A-Z_]+)` \|.*\| `([^`]+)` \|$", PAGE))
    assert len(defaults) > 10
    assert load_settings(environ=defaults) == Settings()


def test_the_toml_on_the_page_loads():
    Path("moothall.toml").write_text(re.search(r"(?s)```toml(.*?)```", PAGE)[1], encoding="utf-8")
    settings = load_settings(environ={})
    assert (settings.prices, settings.warnings) == ({"my-model": (0.1, 0.4)}, ())
