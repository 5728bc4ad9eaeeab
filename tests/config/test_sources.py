from pathlib import Path

import pytest

from bot.config import SettingsError, load_settings
from bot.core.language import LANGUAGES
from bot.views.strings import explain

DOTENV = "DISCORD_TOKEN=abc.def\n# 日本語のコメント\nMOOTHALL_HOME=データ\nMOOTHALL_RPM=15\n"
TOML = 'discord_token = "abc.def"\n# 日本語のコメント\nhome = "データ"\nrpm = 15\n'


def load(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return load_settings(environ={})


def warnings_of(settings):
    for language in LANGUAGES:
        assert all(explain(language, warning) for warning in settings.warnings)
    return [(warning.key.removeprefix("config."), *warning.values.values()) for warning in settings.warnings]


@pytest.mark.parametrize(("name", "text"), [(".env", DOTENV), ("moothall.toml", TOML)], ids=["env", "toml"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp932"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_load_however_they_were_saved(name, text, encoding, newline):
    Path(name).write_bytes(text.replace("\n", newline).encode(encoding))
    settings = load_settings(environ={})
    assert (settings.discord_token, settings.home.name, settings.rpm) == ("abc.def", "データ", 15)
    assert settings.warnings == ()


@pytest.mark.parametrize(
    "line",
    [
        'DISCORD_TOKEN="abc.123"',
        "DISCORD_TOKEN='abc.123' # mine",
        "DISCORD_TOKEN=“abc.123” # mine",
        "export DISCORD_TOKEN=abc.123",
        "set DISCORD_TOKEN=abc.123",
        '$env:DISCORD_TOKEN = "abc.123"',
        "  discord_token = abc.123\u00a0",
        "ＤＩＳＣＯＲＤ＿ＴＯＫＥＮ＝\u3000ａｂｃ．１２３",
        "DISCORD_TOKEN=\u200bBot abc.123",
    ],
)
def test_lines_load_however_they_were_typed(line):
    settings = load(".env", line)
    assert (settings.discord_token, settings.warnings) == ("abc.123", ())


@pytest.mark.parametrize("quote", ["", '"', "'"])
@pytest.mark.parametrize("text", ["a${HOME}$b#c", "C:\\new\\table\\", r"\\server\share"])
def test_dollars_and_backslashes_are_plain_characters(quote, text):
    assert load(".env", f"MOOTHALL_MODEL={quote}local:{text}{quote}").model == f"local:{text}"


def test_quotes_that_docker_passes_on_are_dropped():
    assert load_settings(environ={"DISCORD_TOKEN": '"abc"'}).discord_token == "abc"


def test_a_broken_line_is_named_by_number_and_spares_the_rest():
    settings = load(".env", '\nDISCORD_TOKEN="open\nMOOTHALL_RPM=3\na-key-alone\nMOOTHALL_PACE="2"')
    assert (settings.rpm, settings.pace) == (3, 2)
    assert warnings_of(settings) == [("bad_line", ".env", 2), ("bad_line", ".env", 4)]


def test_unknown_names_get_a_suggestion_and_other_programs_names_are_left_alone():
    lines = ["MOOTHALL_MODLE=a", "MOOTHALL_XYZZY=a", "DISCORD_BOT_TOKEN=a", "MOOTHALL_TEST_X=a", "EDITOR=a"]
    Path("moothall.toml").write_text("retension_days = 3")
    assert warnings_of(load(".env", "\n".join(lines))) == [
        ("misspelt", "MOOTHALL_MODLE", ".env:1", "MOOTHALL_MODEL"),
        ("unknown", "MOOTHALL_XYZZY", ".env:2"),
        ("misspelt", "DISCORD_BOT_TOKEN", ".env:3", "DISCORD_TOKEN"),
        ("misspelt", "retension_days", "moothall.toml", "retention_days"),
    ]


def test_the_file_that_notepad_renamed_is_pointed_out():
    assert warnings_of(load(".env.txt", DOTENV)) == [("notepad", ".env")]


def test_a_virtual_environment_named_dot_env_is_passed_over():
    Path(".env").mkdir()
    assert load_settings(environ={}).warnings == ()


def test_toml_has_lists_switches_and_a_price_table():
    settings = load(
        "moothall.toml",
        """
        servers = [123456789012345678, "42"]
        caps = false
        pace\u3000＝ １．５
        model = “openai:a”  # it’s curly
        home = "Mika’s ‘data’"
        [prices]
        "openai:org/a" = [1, 2, 0.25]
        gemini-3.5-flash = [0.00001, 0.4]
        b = "3/4"
        """,
    )
    assert settings.servers == ("123456789012345678", "42")
    assert (settings.caps.day_cost, settings.pace, settings.model) == (None, 1.5, "openai:a")
    assert settings.home.name == "Mika’s ‘data’"
    assert settings.prices == {"openai:org/a": (1, 2, 0.25), "gemini-3.5-flash": (0.00001, 0.4), "b": (3, 4)}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"rpm = 1\ndiscord_token = secret\n", "moothall.toml:2 is not valid TOML"),
        (b'home = "C:\\temp"', "single quotes"),
        (b"[prices]\nrpm = 1", "above that table"),
        (b"PK\x03\x04\x00\x00\x01\x02\xff", "not a text file"),
    ],
)
def test_a_bad_file_is_explained(content, said):
    Path("moothall.toml").write_bytes(content)
    with pytest.raises(SettingsError) as caught:
        load_settings(environ={})
    assert said in explain("en", caught.value)
    assert "secret" not in explain("ja", caught.value)
