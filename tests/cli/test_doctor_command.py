import os
from pathlib import Path

import pytest

from tests.standins.debater import Debater
from tests.standins.discord import LoopbackDiscord
from tests.standins.models import LoopbackGemini, LoopbackOllama
from tests.standins.models.script import Refuse


@pytest.fixture
def discord(serve, monkeypatch):
    server = serve(LoopbackDiscord())
    server.general = server.add_guild().add_channel("general")
    monkeypatch.setenv("DISCORD_TOKEN", server.token)
    monkeypatch.setenv("MOOTHALL_DISCORD_API_URL", server.api_url)
    monkeypatch.setenv("MOOTHALL_DISCORD_GATEWAY_URL", server.gateway_url)
    with server.redirect_discord_py():
        yield server


def complaints(result):
    return [line for line in result.out.splitlines() if not line.startswith("✓")]


def assert_only(result, status, mark, named):
    [line] = complaints(result)
    assert (result.status, line[0]) == (status, mark) and named in line


def test_a_good_set_up_passes(moothall, discord):
    result = moothall("doctor")
    assert (result.status, complaints(result)) == (0, [])
    assert "openai:scripted" in result.out and "Study" in result.out


def test_no_token_is_a_warning(moothall):
    assert_only(moothall("doctor"), 0, "!", "DISCORD_TOKEN")


def test_a_refused_token_is_named_but_not_shown(moothall, discord):
    token, discord.token = discord.token, "another"
    doctor, run = moothall("doctor"), moothall("run")
    assert_only(doctor, 1, "✗", "Reset Token")
    assert run.status == 2 and "Reset Token" in run.err
    assert token not in doctor.out + doctor.err + run.out + run.err


def test_the_intent_is_named(moothall, discord):
    discord.message_content = False
    assert_only(moothall("doctor"), 0, "!", "Message Content Intent")


@pytest.mark.parametrize(
    ("permission", "status", "mark"),
    [
        ("Send Messages", 1, "✗"),
        ("Create Public Threads", 1, "✗"),
        ("Send Messages in Threads", 1, "✗"),
        ("Embed Links", 1, "✗"),
        ("Read Message History", 1, "✗"),
        ("Manage Webhooks", 0, "!"),
        ("Attach Files", 0, "!"),
    ],
)
def test_each_permission_is_named(moothall, discord, permission, status, mark):
    discord.general.deny(discord.bot_user, permission.lower().replace(" ", "_"))
    assert_only(moothall("doctor"), status, mark, f"lacks {permission} in")


@pytest.mark.parametrize(
    ("fault", "named"), [("bad_key", "OPENAI_API_KEY"), ("unknown_model", "MOOTHALL_MODEL")]
)
def test_a_model_s_fault_is_named(moothall, discord, model, fault, named):
    model.queue(Refuse(fault))
    assert_only(moothall("doctor"), 1, "✗", named)


def test_a_poor_judge_is_named(moothall, discord, model):
    model.respond.can_judge = False
    assert_only(moothall("doctor"), 0, "!", "MOOTHALL_JUDGE_MODEL")


def test_a_damaged_database_is_named(moothall, discord):
    home = Path(os.environ["MOOTHALL_HOME"])
    home.mkdir()
    (home / "moothall.db").write_bytes(b"not a database" * 100)
    assert_only(moothall("doctor"), 1, "✗", "moothall.db")


def test_every_bad_setting_is_named_at_once(moothall):
    Path(".env").write_text("MOOTHALL_RPM=many\r\nMOOTHALL_PACE=slow\r\n", encoding="utf-16")
    result = moothall("doctor")
    assert result.status == 2 and "MOOTHALL_RPM" in result.err and "MOOTHALL_PACE" in result.err


def test_an_unreadable_check_of_the_judge_is_not_held_against_it(moothall, discord, model):
    model.queue("Here.", " ", " ")
    assert_only(moothall("doctor"), 0, "!", "MOOTHALL_JUDGE_MODEL")
    assert complaints(moothall("doctor")) == []


def test_gemini_s_free_tier_is_warned_of(moothall, discord, serve, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "key")
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", serve(LoopbackGemini(Debater())).url)
    assert_only(moothall("doctor", "--model", "gemini:gemini-3.5-flash-lite"), 0, "!", "free tier")


def test_the_window_is_told_or_asked_for(moothall, discord, serve, monkeypatch):
    assert "set MOOTHALL_CONTEXT_TOKENS" in moothall("doctor").out
    monkeypatch.setenv("OPENAI_BASE_URL", serve(LoopbackOllama(Debater(), window=8192)).url)
    assert "a window of 8,192 tokens" in moothall("doctor").out
    monkeypatch.setenv("MOOTHALL_CONTEXT_TOKENS", "32768")
    assert_only(moothall("doctor"), 0, "!", "OLLAMA_CONTEXT_LENGTH=32768")
