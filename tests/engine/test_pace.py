import asyncio
import time

from bot.core.events import Ended, Paused, Statement
from bot.core.steps import Working
from tests.engine.fakes import until
from tests.engine.rig import logged
from tests.store.samples import MIKA, said


async def reading_the_first(new_process):
    process = new_process(pace=600)
    await process.take_up()
    await until(lambda: process.drafts)
    return process


async def test_one_statement_is_written_ahead_while_members_read(new_process, store):
    process = await reading_the_first(new_process)
    assert (process.output.statements, process.handler.begun) == (["1"], 2)
    assert [draft.text for draft in (await store.log.load("d")).drafts] == ["2"]
    *_, first, second = (signal.due_in for signal in process.output.signals if isinstance(signal, Working))
    assert first == 0 and 500 < second <= 600


async def test_statements_come_no_sooner_than_the_pace(new_process):
    process, began = new_process(pace=0.1), time.monotonic()
    await process.take_up()
    await process.settle()
    assert process.output.statements == ["1", "2", "3"]
    assert time.monotonic() - began >= 0.19


async def test_a_draft_survives_a_restart(new_process):
    await (await reading_the_first(new_process)).sessions.close()
    successor = new_process()
    successor.handler.begun = 100
    await successor.take_up()
    await successor.settle()
    assert successor.output.statements == ["2", "101"]


async def test_a_draft_is_rewritten_when_a_member_speaks_but_only_once(new_process):
    process = await reading_the_first(new_process)
    await process.submit(said())
    await until(lambda: process.drafts and process.drafts[0].answers)
    await process.submit(said("And another thing."))
    await until(lambda: process.output.shown[-1] == said("And another thing."))
    await process.submit(Paused(author=MIKA))
    assert process.handler.begun == 3


async def test_a_pause_keeps_the_draft_and_a_stop_drops_it(new_process, store):
    process = await reading_the_first(new_process)
    await process.submit(Paused(author=MIKA))
    assert (await store.log.load("d")).drafts
    await process.submit(Ended(author=MIKA))
    await process.settle()
    assert not (await store.log.load("d")).drafts
    assert process.output.statements == ["1"]


async def test_a_burst_of_messages_is_answered_together(new_process, store):
    process = new_process()
    await process.take_up()
    await process.settle()
    process.output.burst_seconds = 600
    await process.submit(said("One."))
    await until(lambda: process.output.shown[-1] == said("One."))
    await asyncio.sleep(0)
    await process.submit(said("Two."))
    process.clock.time += 600
    await process.take_up()
    await process.settle()
    assert [len(e.answers) for e in await logged(store) if isinstance(e, Statement)] == [0, 0, 0, 2]
