"""A start is stored whole or not at all."""

import asyncio

import pytest

from bot.core.discussion import Place
from bot.core.sources import Document
from bot.engine.service import Service
from bot.store.log import SqlLog
from tests.engine.fakes import FakeOutput
from tests.store.samples import opened, said


async def test_references_and_inputs_survive_a_kill_after_the_first_write(hall, monkeypatch):
    real = SqlLog.create

    async def killed(*arguments):
        await real(*arguments)
        raise asyncio.CancelledError

    monkeypatch.setattr(SqlLog, "create", killed)
    readings = [Document(title=title, text=text) for title, text in (("A", "a"), ("Copy", "a"), ("B", "b"))]
    with pytest.raises(asyncio.CancelledError):
        await Service(hall.deps, lambda header: FakeOutput()).discussions.start(
            opened(), Place("discord"), readings, inputs=[said()], discussion="d"
        )
    _, *references, point = (record.event for record in (await hall.deps.store.log.load("d")).records)
    assert ([each.title for each in references], point) == (["A", "B"], said())
