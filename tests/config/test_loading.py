import os
from pathlib import Path

import pytest

from bot.config import Settings, SettingsError, load_settings
from bot.config.settings import VARIABLES
from bot.core.language import LANGUAGES
from bot.core.spending import DEFAULT_CAPS, Caps
from bot.views.strings import explain

POSTGRES = "postgresql://moothall@127.0.0.1/moothall"


def load(**environ):
    return load_settings(environ=environ)


def problems(**environ):
    with pytest.raises(SettingsError) as caught:
        load(**environ)
    return caught.value.problems


def test_nothing_set_gives_the_defaults():
    settings = load()
    assert settings == Settings()
    assert (settings.model, settings.judge_model, settings.caps) == ("local", "local", DEFAULT_CAPS)
    assert settings.secrets == settings.warnings == ()


def test_each_source_beats_those_below_it():
    Path("moothall.toml").write_text("rpm = 1")
    assert load().rpm == 1
    Path(".env.development").write_text("MOOTHALL_RPM=2")
    assert load().rpm == 2
    Path(".env").write_text("MOOTHALL_RPM=3")
    assert load().rpm == 3
    assert load(MOOTHALL_RPM="4").rpm == 4
    assert load_settings({"MOOTHALL_RPM": "5"}, {"MOOTHALL_RPM": "4"}).rpm == 5


def test_a_blank_value_hides_nothing():
    Path(".env").write_text("DISCORD_TOKEN=pasted-at-the-top\nDISCORD_TOKEN=\n")
    assert load(DISCORD_TOKEN=" ").discord_token == "pasted-at-the-top"


def test_the_real_environment_is_read_and_left_alone(monkeypatch):
    monkeypatch.setenv("MOOTHALL_PACE", "0")
    Path(".env").write_text("DISCORD_TOKEN=from-the-file")
    before = dict(os.environ)
    settings = load_settings()
    assert (settings.pace, settings.discord_token) == (0, "from-the-file")
    assert os.environ == before


def test_files_and_relative_paths_are_in_the_given_folder(tmp_path):
    (tmp_path / ".env").write_text("MOOTHALL_HOME=data\nMOOTHALL_CACHE=~/models")
    settings = load_settings(environ={}, folder=tmp_path)
    assert (settings.home, settings.cache) == (tmp_path / "data", Path.home() / "models")


def test_a_google_key_in_the_shell_does_not_beat_the_gemini_key():
    assert load(GOOGLE_API_KEY="for-maps").gemini_key == "for-maps"
    Path(".env").write_text("GEMINI_API_KEY=for-gemini")
    assert load(GOOGLE_API_KEY="for-maps").gemini_key == "for-gemini"


@pytest.mark.parametrize(
    ("environ", "model"),
    [
        ({"GEMINI_API_KEY": "key"}, "gemini:gemini-3.5-flash-lite"),
        ({"GOOGLE_GENAI_USE_VERTEXAI": "True"}, "gemini:gemini-3.5-flash-lite"),
        ({"GOOGLE_GENAI_USE_VERTEXAI": "1", "GOOGLE_GENAI_USE_ENTERPRISE": "0"}, "local"),
        ({"GEMINI_API_KEY": "key", "MOOTHALL_MODEL": "OpenAI: llama3:8b"}, "openai:llama3:8b"),
        ({"MOOTHALL_MODEL": r"local:C:\モデル\Ａ b.gguf"}, r"local:C:\モデル\Ａ b.gguf"),
    ],
)
def test_the_model_follows_the_keys_and_the_judge_follows_the_model(environ, model):
    settings = load(**environ)
    assert settings.model == settings.judge_model == model


def test_only_gemini_is_rate_limited_by_default():
    assert (load().rpm_for("gemini:any"), load().rpm_for("local")) == (10, 0)
    assert load(MOOTHALL_RPM="0").rpm_for("gemini:any") == 0
    assert load(MOOTHALL_RPM="3").rpm_for("local") == 3


def test_caps_are_set_one_by_one():
    caps = load(MOOTHALL_CAP_DAY_COST="1.5", MOOTHALL_CAP_DAY_CALLS="OFF", MOOTHALL_CAP_DEBATE_CALLS="0").caps
    assert caps == DEFAULT_CAPS.model_copy(update={"day_cost": 1.5, "day_calls": None, "debate_calls": 0})


def test_lifting_all_caps_warns_about_one_that_was_set():
    settings = load(MOOTHALL_CAPS="off", MOOTHALL_CAP_DAY_COST="1")
    assert settings.caps == Caps()
    assert [warning.key for warning in settings.warnings] == ["config.cap_lifted"]


def test_some_shards_need_postgres_and_all_shards_do_not():
    assert load(MOOTHALL_SHARD_COUNT="2", MOOTHALL_SHARD_IDS="0, 1").shard_ids == (0, 1)
    some = {"MOOTHALL_SHARD_COUNT": "2", "MOOTHALL_SHARD_IDS": "1,1"}
    assert load(**some, MOOTHALL_DATABASE_URL=POSTGRES).shard_ids == (1,)
    assert [problem.key for problem in problems(**some)] == ["config.shards_need_postgres"]


@pytest.mark.parametrize(
    ("environ", "reason"),
    [
        ({"DISCORD_TOKEN": "two words"}, "bad_word"),
        ({"GEMINI_API_KEY": "ここにキー"}, "bad_word"),
        ({"MOOTHALL_CAPS": "maybe"}, "bad_choice"),
        ({"MOOTHALL_LANGUAGE": "fr"}, "bad_choice"),
        ({"MOOTHALL_PACE": "0,5"}, "bad_number"),
        ({"MOOTHALL_PACE": "nan"}, "bad_number"),
        ({"MOOTHALL_RPM": "-1"}, "bad_whole"),
        ({"MOOTHALL_RPM": "1.5"}, "bad_whole"),
        ({"MOOTHALL_HEALTH_PORT": "65536"}, "bad_whole"),
        ({"MOOTHALL_CAP_DAY_CALLS": "1,000"}, "bad_count_cap"),
        ({"MOOTHALL_CAP_DAY_COST": "inf"}, "bad_cost_cap"),
        ({"MOOTHALL_SERVERS": "My Server"}, "bad_server"),
        ({"MOOTHALL_SERVERS": ","}, "bad_server"),
        ({"MOOTHALL_ALLOW_HOSTS": "*.example.org"}, "bad_host"),
        ({"OPENAI_BASE_URL": "localhost:11434"}, "bad_address"),
        ({"OPENAI_BASE_URL": "http://localhost:port"}, "bad_address"),
        ({"MOOTHALL_DATABASE_URL": "mysql://localhost/db"}, "bad_database"),
        ({"MOOTHALL_HOME": "~nobody-of-this-name/data"}, "bad_folder"),
        ({"MOOTHALL_HOME": "C:\temp"}, "control_character"),
        ({"MOOTHALL_MODEL": "gpt-4o"}, "bad_model"),
        ({"MOOTHALL_JUDGE_MODEL": "gemini:"}, "bad_model"),
        ({"MOOTHALL_PRICES": "a=1/2,b=3"}, "bad_prices"),
        ({"MOOTHALL_PRICES": "a=1/2/3/4"}, "bad_prices"),
        ({"MOOTHALL_PRICES": "a=1/2 b=3/4"}, "bad_prices"),
        ({"MOOTHALL_SHARD_IDS": "0"}, "shards_need_count"),
        ({"MOOTHALL_SHARD_IDS": "2", "MOOTHALL_SHARD_COUNT": "2"}, "shard_out_of_range"),
    ],
)
def test_a_bad_setting_is_named_in_both_languages(environ, reason):
    (problem,) = problems(**environ)
    assert problem.key == f"config.{reason}"
    for language in LANGUAGES:
        assert next(iter(environ)) in explain(language, problem)


def test_all_bad_settings_are_named_at_once_with_their_sources():
    Path(".env").write_text("# Pace\n\nMOOTHALL_PACE=slow\n")
    Path("moothall.toml").write_text('history_depth = "deep"')
    assert {(found.values["name"], found.values["source"]) for found in problems(MOOTHALL_RPM="many")} == {
        ("MOOTHALL_RPM", "environment"),
        ("MOOTHALL_PACE", ".env:3"),
        ("history_depth", "moothall.toml"),
    }


def test_a_key_pasted_on_the_wrong_line_is_never_echoed():
    found = problems(**dict.fromkeys(VARIABLES, "top secret"))
    assert len(found) > 30
    assert not [problem for problem in found if "top secret" in explain("en", problem)]


def test_secrets_are_listed_and_not_printed():
    settings = load(
        DISCORD_TOKEN="Bot secret-token",
        GEMINI_API_KEY="secret-gemini",
        OPENAI_API_KEY="secret-openai",
        OPENAI_BASE_URL="https://me:secret-proxy@localhost:8000/v1",
        MOOTHALL_DATABASE_URL="postgresql://me:secret%40db@localhost:5432/moothall",
    )
    assert set(settings.secrets) == {
        *("secret-token", "secret-gemini", "secret-openai", "secret-proxy", "secret%40db", "secret@db")
    }
    assert "secret" not in f"{settings} {settings!r}"
