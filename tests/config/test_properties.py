from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from bot.config import SettingsError, load_settings, values
from bot.config.settings import VARIABLES, toml_key
from bot.core.language import LANGUAGES
from bot.views.strings import explain

FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
PIECES = [*"\"'“”\\#=$,/:[]{}~ \n\x00１", "0", "1", "-1", "1e999", "off", "http://", "local:", "a"]
junk = st.lists(st.sampled_from(PIECES), max_size=6).map("".join) | st.text(max_size=10)
dollars = st.floats(0, 1e6).map(abs)


def messages():
    try:
        found = load_settings(environ={}).warnings
    except SettingsError as error:
        found = error.problems
    return [explain(language, problem) for problem in found for language in LANGUAGES]


@given(st.dictionaries(st.sampled_from(VARIABLES), junk))
def test_any_line_loads_or_is_explained(written):
    Path(".env").write_text("\n".join(f"{name}={text}" for name, text in written.items()), "utf-8")
    assert all(".env" in message for message in messages())


@given(st.sampled_from(VARIABLES), junk)
def test_any_toml_value_loads_or_is_explained(name, text):
    Path("moothall.toml").write_text(f"{toml_key(name)} = {text}", "utf-8")
    assert all("moothall.toml" in message for message in messages())


@given(st.binary(max_size=40))
def test_any_bytes_load_or_are_explained(content):
    Path(".env").write_bytes(content)
    assert all(".env" in message for message in messages())


@given(
    st.dictionaries(st.from_regex(r"[a-z0-9:/.-]+", fullmatch=True), st.tuples(dollars, dollars), min_size=1)
)
def test_prices_survive_being_written_at_either_width(table):
    text = ", ".join(f"{name}={cost_in}/{cost_out}" for name, (cost_in, cost_out) in table.items())
    assert values.prices(text) == values.prices(text.translate(FULL_WIDTH)) == table
