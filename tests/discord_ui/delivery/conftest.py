import asyncio
from dataclasses import replace

import pytest

from bot.discord_ui.markup import to_messages
from bot.engine import sessions
from bot.engine.ports import Clock
from tests.standins.postgres import postgres  # noqa: F401


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr(Clock, "sleep", lambda _, seconds: asyncio.sleep(seconds / 50))


@pytest.fixture
def crash(empty_hall, monkeypatch):
    """Stops the bot where it stands: a post in flight gets no time to be recorded."""

    async def stop():
        with monkeypatch.context() as patch:
            patch.setattr(sessions, "_SHUTDOWN_GRACE", 0)
            await empty_hall.stop_bot()

    return stop


@pytest.fixture
def three_parts(monkeypatch):
    """Each statement takes three messages."""

    def in_thirds(post):
        if not post.speaker:
            return to_messages(post)
        [part] = to_messages(post)
        size = len(part.content) // 3 + 1
        return [replace(part, content=part.content[n * size : (n + 1) * size]) for n in range(3)]

    monkeypatch.setattr("bot.discord_ui.output.to_messages", in_thirds)
