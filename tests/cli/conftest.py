"""The command runs in this process's main thread, so the stand-ins get a thread of their own."""

import asyncio
import json
import logging
import sys
import threading
from dataclasses import dataclass

import pytest

from bot.cli import build_app
from tests.standins.debater import Debater
from tests.standins.models import LoopbackOpenAI


@dataclass
class Result:
    status: int
    out: str
    err: str

    def lines(self, kind=None):
        return [line for line in map(json.loads, self.out.splitlines()) if kind in (None, line.get("kind"))]


@pytest.fixture
def serve():
    """Enters a stand-in until the test ends."""
    loop, entered = asyncio.new_event_loop(), []
    thread = threading.Thread(target=loop.run_forever)
    thread.start()

    def enter(standin):
        asyncio.run_coroutine_threadsafe(standin.__aenter__(), loop).result()
        entered.append(standin)
        return standin

    yield enter
    try:
        for standin in reversed(entered):
            asyncio.run_coroutine_threadsafe(standin.__aexit__(None, None, None), loop).result()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@pytest.fixture(autouse=True)
def model(serve, isolated, monkeypatch):
    model = serve(LoopbackOpenAI(Debater()))
    monkeypatch.setenv("MOOTHALL_MODEL", "openai:scripted")
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    monkeypatch.setenv("MOOTHALL_SEARCH", "none")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    return model


@pytest.fixture
def moothall(capsys, monkeypatch, tmp_path):
    # It would replace pytest's own handlers for every later test.
    monkeypatch.setattr("bot.cli.launch.configure_logging", lambda *_: None)

    def run(*arguments, stdin=b""):
        (tmp_path / "stdin").write_bytes(stdin)
        with (tmp_path / "stdin").open() as file, pytest.raises(SystemExit) as ending:
            monkeypatch.setattr(sys, "stdin", file)
            build_app()(list(map(str, arguments)), prog_name="moothall")
        result = Result(ending.value.code, *capsys.readouterr())
        assert "fault of its own" not in result.err
        return result

    yield run
    logging.disable(logging.NOTSET)
