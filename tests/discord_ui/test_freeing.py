"""A debate that has nothing more to do leaves memory at once, without the garbage collector."""

import gc
import weakref

import pytest

from bot.engine.sessions import Session
from tests.discord_ui.delivery.steps import at_the_chairs_turn
from tests.engine.fakes import until
from tests.standins.audit import is_rest


@pytest.fixture
def parts_of_sessions(monkeypatch):
    references, real = [], Session.__init__

    def watched(self, *arguments):
        real(self, *arguments)
        references.extend(map(weakref.ref, (self, self.runner, self.outbox, self.log, self.output)))

    monkeypatch.setattr(Session, "__init__", watched)
    gc.disable()
    yield references
    gc.enable()


@pytest.mark.parametrize("is_stopped", [False, True], ids=["at rest", "stopped during a call"])
async def test_a_session_is_freed(hall, parts_of_sessions, is_stopped):
    thread, released = await at_the_chairs_turn(hall)
    if is_stopped:
        await (await hall.mika.command(thread, "debate stop")).reply()
    released.set()
    if not is_stopped:
        await thread.wait_for(is_rest)
    assert parts_of_sessions
    await until(lambda: not any(reference() for reference in parts_of_sessions))
