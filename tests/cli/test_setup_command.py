"""`moothall setup`, typed into a real terminal."""

import os
import select
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.standins.debater import Debater
from tests.standins.discord import LoopbackDiscord
from tests.standins.models import LoopbackGemini, LoopbackOllama, LoopbackOpenAI

pty = pytest.importorskip("pty")
# The usual addresses are replaced, since the developer's own Ollama may be there.
PROGRAM = """
import fcntl, sys, termios
from bot.adapters.models.remote.discovery import LOCAL_SERVERS
from bot.cli import main
fcntl.ioctl(0, termios.TIOCSCTTY)
LOCAL_SERVERS.clear()
LOCAL_SERVERS.update({"Ollama": sys.argv.pop(), "LM Studio": sys.argv.pop()})
main()
"""
ENV = Path(".env")


class Screen:
    def __init__(self, end):
        self._end, self._read_to, self.shown = end, 0, b""

    def wait_for(self, cue):
        while (at := self.shown.find(cue.encode(), self._read_to)) < 0:
            assert select.select([self._end], [], [], 60)[0], self.shown.decode()
            self.shown += os.read(self._end, 4096)
        self._read_to = at + len(cue.encode())

    def answer(self, cue, typed=""):
        self.wait_for(cue)
        os.write(self._end, f"{typed}\n".encode())


@pytest.fixture
def discord(serve, monkeypatch):
    server = serve(LoopbackDiscord())
    monkeypatch.setenv("MOOTHALL_DISCORD_API_URL", server.api_url)
    monkeypatch.setenv("MOOTHALL_DISCORD_GATEWAY_URL", server.gateway_url)
    monkeypatch.delenv("MOOTHALL_MODEL")
    monkeypatch.delenv("OPENAI_BASE_URL")
    return server


@pytest.fixture
def ollama(serve):
    return serve(LoopbackOllama(Debater(), models=["nomic-embed-text", "qwen3:8b"]))


@contextmanager
def typing_into(command, ollama):
    ours, theirs = pty.openpty()
    arguments = (sys.executable, "-c", PROGRAM, command, f"{ollama.url}/nothing", ollama.url)
    with subprocess.Popen(
        arguments, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    ) as process:
        try:
            yield Screen(ours), process
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def test_start_leads_from_nothing_to_a_running_bot(discord, ollama):
    ENV.write_text("# mine\nDISCORD_TOKEN=\nOTHER=1")
    with typing_into("start", ollama) as (screen, process):
        screen.answer("Set one up now?")
        screen.answer("Paste the token", "two words")
        screen.answer("Paste the token", "1234567890")
        screen.wait_for("not the Application ID")
        screen.answer("Paste the token", f' "{discord.token}" ')
        screen.wait_for("1. qwen3:8b, in Ollama")
        screen.answer("Type a number", "9")
        screen.answer("Type a number")
        screen.wait_for(f"client_id={discord.application_id}")
        screen.wait_for("Invite the bot")
        process.terminate()
        assert process.wait() == 0

    assert discord.token.encode() not in screen.shown and b"1234567890" not in screen.shown
    assert ollama.count == 1 and b"embed-text" not in screen.shown
    assert ENV.read_text().splitlines() == [
        *("# mine", f"DISCORD_TOKEN={discord.token}", "OTHER=1"),
        *("MOOTHALL_MODEL=openai:qwen3:8b", f"OPENAI_BASE_URL={ollama.url}"),
    ]


def test_a_refused_key_is_not_saved_and_a_damaged_token_is_mended(discord, ollama, serve, monkeypatch):
    gemini = serve(LoopbackGemini(key="right-key"))
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", gemini.url)
    ENV.write_text("DISCORD_TOKEN=put yours here\nMOOTHALL_MODEL=qwen3:8b\n")
    discord.is_public, discord.message_content = True, False
    with typing_into("setup", ollama) as (screen, process):
        screen.answer("Paste the token", discord.token)
        for cue in ("Intent is off", "Public Bot is on"):
            screen.wait_for(cue)
        screen.answer("Type a number", "2")
        screen.wait_for("under 18")
        screen.answer("Paste the key", "wrong-key")
        screen.wait_for("did not accept the key")
        assert "wrong-key" not in ENV.read_text()
        screen.answer("Type a number", "2")
        screen.answer("Paste the key", "right-key")
        screen.answer("Start the bot now?", "n")
        assert process.wait() == 0

    assert b"-key" not in screen.shown and "GEMINI_API_KEY=right-key" in ENV.read_text()


def test_one_server_s_key_is_not_sent_to_another_and_ctrl_c_keeps_what_worked(discord, ollama, serve):
    other = serve(LoopbackOpenAI())
    ENV.write_text(f"DISCORD_TOKEN={discord.token}\nOPENAI_API_KEY=old-key\n")
    with typing_into("setup", ollama) as (screen, process):
        screen.answer("Keep this bot?")
        for cue, typed in (("Type a number", "3"), ("address", other.url), ("Its key", ""), ("name", "big")):
            screen.answer(cue, typed)
        screen.answer("Start the bot now?", "\x03")
        assert process.wait() == 130

    assert "old-key" not in str(other.requests[0].headers)
    assert "OPENAI_API_KEY=\n# OPENAI_API_KEY=old-key\n" in ENV.read_text()
    assert "MOOTHALL_MODEL=openai:big" in ENV.read_text()


def test_without_a_terminal_it_says_what_to_do_instead(moothall):
    result = moothall("setup")
    assert result.status == 2 and ".env.example" in result.err and not ENV.exists()
