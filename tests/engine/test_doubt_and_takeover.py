"""A write that fails may have been committed, and a discussion may stop being ours at any time."""

import asyncio

import pytest

from bot.core.errors import StoreError
from bot.core.events import Paused, Statement
from bot.core.steps import Waiting
from bot.engine.outbox import DeliveryDelayed, PlaceClosed
from tests.engine.fakes import until
from tests.engine.rig import logged
from tests.store.samples import MIKA, said


@pytest.fixture
def fail_once(monkeypatch):
    def arrange(target, method, *, committed):
        real, failures = getattr(target, method), [StoreError("store.unreachable")]

        async def failing(*arguments, **options):
            if not failures:
                return await real(*arguments, **options)
            if committed:
                await real(*arguments, **options)
            raise failures.pop()

        monkeypatch.setattr(target, method, failing)

    return arrange


async def writing_the_first(new_process, **options):
    process = new_process(**options)
    process.handler.open.clear()
    await process.take_up()
    await until(lambda: process.handler.begun)
    return process


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("method", ["append", "mark_delivered", "reading_seconds"])
async def test_a_failed_write_is_told_and_waited_out(new_process, store, fail_once, method, committed):
    process = await writing_the_first(new_process)
    fail_once(process.output if method == "reading_seconds" else store.log, method, committed=committed)
    process.handler.open.set()
    await process.settle()
    assert process.output.statements == ["1", "2", "3"]
    assert [s.detail.key for s in process.output.signals if isinstance(s, Waiting)] == ["store.unreachable"]
    assert not await store.catalogue.unfinished("discord", ["s"])


async def test_a_doubtful_result_that_a_members_input_brings_to_light_is_logged_once(
    new_process, store, fail_once
):
    process = await writing_the_first(new_process)
    fail_once(store.log, "append", committed=True)
    process.clock.running.clear()
    process.handler.open.set()
    await until(lambda: process.clock.sleeps)
    await process.submit(said())
    process.clock.running.set()
    await process.settle()
    assert [event.text for event in await logged(store) if isinstance(event, Statement)] == ["1", "2", "3"]


async def test_a_doubtful_input_that_saving_a_draft_brings_to_light_is_shown(new_process, store, fail_once):
    process = await writing_the_first(new_process, pace=600)
    process.handler.open.set()
    process.handler.open.clear()
    await until(lambda: process.handler.begun == 2)
    fail_once(store.log, "append", committed=True)
    with pytest.raises(StoreError):
        await process.submit(Paused(author=MIKA))
    process.handler.open.set()
    await process.settle()
    assert process.output.shown[-1] == Paused(author=MIKA)


async def test_a_doubtful_pause_that_is_repeated_cancels_the_call(new_process, store, fail_once):
    process = await writing_the_first(new_process)
    fail_once(store.log, "append", committed=True)
    async with process.sessions.open("d") as session:
        with pytest.raises(StoreError):
            await session.shut_out(PlaceClosed("discord.locked"))
        await session.shut_out(PlaceClosed("discord.locked"))
    assert process.handler.cancelled == 1


async def test_a_closed_place_is_recorded_once_the_database_is_back(new_process, store, fail_once):
    process = await writing_the_first(new_process)
    process.output.open.clear()
    process.handler.open.set()
    await until(lambda: process.output.statements)
    await process.submit(said())
    process.output.faults.append(PlaceClosed("discord.locked"))
    fail_once(store.log, "append", committed=False)
    process.output.open.set()
    await process.settle()
    assert (await logged(store))[-1].cause.key == "discord.locked"


async def test_a_reply_to_a_process_that_was_replaced_is_dropped(new_process):
    old, new = await writing_the_first(new_process), new_process()
    await new.take_up()
    old.handler.open.set()
    await old.settle()
    await new.settle()
    assert (old.output.statements, old.handler.begun, new.output.statements) == ([], 1, ["1", "2", "3"])


async def test_a_process_that_was_replaced_does_not_retry_its_post(new_process):
    old, new = await writing_the_first(new_process), new_process()
    old.output.faults.append(DeliveryDelayed())
    old.clock.running.clear()
    old.handler.open.set()
    await until(lambda: old.clock.sleeps)
    new.handler.begun = 1
    await new.take_up()
    await new.settle()
    old.clock.running.set()
    await old.settle()
    assert (old.output.statements, old.handler.begun, new.output.statements) == ([], 1, ["1", "2", "3"])


@pytest.mark.parametrize("how", ["taken over", "deleted"])
async def test_a_backlog_is_not_posted_once_it_is_no_longer_ours(new_process, store, how):
    old = await writing_the_first(new_process)
    old.output.open.clear()
    old.handler.open.set()
    await until(lambda: old.output.statements)
    await old.submit(Paused(author=MIKA))
    await (store.log.claim("d", "another") if how == "taken over" else store.log.delete("d"))
    old.output.open.set()
    await old.settle()
    assert isinstance(old.output.shown[-1], Statement)


async def test_shutting_down_waits_for_the_post_in_flight(new_process, store):
    process = await writing_the_first(new_process)
    process.output.open.clear()
    process.handler.open.set()
    await until(lambda: process.output.statements)
    closing = asyncio.create_task(process.sessions.close())
    await until(lambda: not process.sessions.live("d"))
    process.output.open.set()
    await closing
    header = await store.catalogue.header("d")
    assert (header.status, header.delivered, process.handler.begun) == ("running", header.last_seq, 1)
