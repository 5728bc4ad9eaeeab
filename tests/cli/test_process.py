"""What only a real process shows: its streams, its signals and its imports."""

import os
import select
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.standins.discord import LoopbackDiscord
from tests.standins.hall import TOPIC
from tests.standins.models.script import Hang

pty = pytest.importorskip("pty")
MOOTHALL = (sys.executable, "-m", "bot")


@contextmanager
def running(*command, **streams):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    with subprocess.Popen(command, encoding="utf-8", **streams) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("PROMPT_TOOLKIT_NO_CPR", "1")
    ends = pty.openpty()
    yield ends
    for end in ends:
        os.close(end)


def read_until(screen, text):
    seen = b""
    while text.encode() not in seen:
        assert select.select([screen], [], [], 90)[0], seen.decode(errors="replace")
        seen += os.read(screen, 4096)


def test_help_imports_nothing_heavy():
    with running(sys.executable, "-X", "importtime", "-m", "bot", "--help") as process:
        out, err = process.communicate()
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in err.splitlines()}
    assert process.returncode == 0 and "debate" in out and "typer" in imported
    assert not imported & {"aiohttp", "discord", "jinja2", "pydantic", "rich", "sqlalchemy"}


def test_typing_at_a_terminal(terminal, moothall):
    screen, tty = terminal
    with running(*MOOTHALL, "debate", TOPIC, "--rounds", "1", stdin=tty, stdout=tty, stderr=tty) as process:
        read_until(screen, "/continue")
        os.write(screen, "Cautious, 費用は？\r".encode())
        read_until(screen, "Guest: Cautious, 費用は？")
        os.write(screen, "／ｓｔａｔｕｓ\r".encode())
        read_until(screen, "openai:scripted")
        os.write(screen, b"/quit\r")
        read_until(screen, "moothall resume")
        assert process.wait() == 0


def test_practising_at_a_terminal(terminal, moothall):
    screen, tty = terminal
    command = ("debate", TOPIC, "--rounds", "2", "--practice", "for")
    with running(*MOOTHALL, *command, stdin=tty, stdout=tty, stderr=tty) as process:
        for cue, typed in (
            ("Your turn", "Offices use these tools, so exams should too."),
            ("Your turn", "/pass"),
            ("/continue", "/feedback"),
            ("Offices use these tools", "/practice leave"),
            ("given up their side", "/stop"),
        ):
            read_until(screen, cue)
            os.write(screen, f"{typed}\r".encode())
        read_until(screen, "never ranked")
        assert process.wait() == 0


def test_practice_without_a_terminal_is_refused_before_any_call(moothall, model):
    result = moothall("debate", TOPIC, "--practice", "for")
    assert (result.status, model.requests) == (2, []) and "needs a terminal" in result.err


def test_it_leaves_when_its_reader_does_even_with_a_keyboard(terminal, moothall):
    with running(*MOOTHALL, "debate", TOPIC, "--rounds", "30", stdin=terminal[1]) as process:
        process.stdout.close()
        err = process.stderr.read()
        assert process.wait() == 1
    assert "Nothing was reading" in err and "Traceback" not in err and "Exception" not in err
    assert moothall("history", "--json").lines()[0]["status"] == "paused"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_closed_input_and_a_full_disk():
    with running("sh", "-c", '"$@" <&- >/dev/full', "sh", *MOOTHALL, "debate", TOPIC, "--json") as process:
        err = process.communicate()[1]
    assert process.returncode == 1 and "No space left" in err and "Traceback" not in err


def test_ctrl_c_in_a_model_call_keeps_the_debate(model, moothall):
    model.queue(Hang(), Hang())
    with running(*MOOTHALL, "debate", TOPIC, "--json") as process:
        assert "motion" in process.stdout.readline()
        process.send_signal(signal.SIGINT)
        err = process.communicate()[1]
    assert process.returncode == 130 and "moothall resume" in err and "Traceback" not in err
    assert moothall("history", "--json").lines()[0]["status"] == "paused"


def test_start_with_a_token_prints_the_invitation_and_ends_well(serve, monkeypatch):
    discord = serve(LoopbackDiscord())
    monkeypatch.setenv("DISCORD_TOKEN", discord.token)
    monkeypatch.setenv("MOOTHALL_DISCORD_API_URL", discord.api_url)
    monkeypatch.setenv("MOOTHALL_DISCORD_GATEWAY_URL", discord.gateway_url)
    with running(*MOOTHALL, "start") as process:
        assert f"client_id={discord.application_id}" in process.stdout.readline()
        process.terminate()
        err = process.communicate()[1]
    assert process.returncode == 0 and "Traceback" not in err and discord.token not in err
