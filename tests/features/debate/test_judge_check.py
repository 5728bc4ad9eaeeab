from bot.core.errors import Fault, ModelError
from bot.core.events import Record
from bot.engine.caller import Account
from bot.features.debate.service import Debates
from bot.features.debate.state import DebateState
from tests.standins.table import MIKA, TOPIC


async def test_an_unreadable_check_holds_for_one_debate_and_a_fresh_check_replaces_the_stored_one(table):
    table.open_service()
    debates = table.service.of(Debates)
    opened = await debates.plan("", MIKA, TOPIC)
    judge, state = debates.judge, DebateState("", Record(1, 0, opened))

    table.model.script += [ModelError(Fault.EMPTY, "scripted")] * 2
    assert [await judge.is_reliable(state, Account("first")) for _ in range(2)] == [None, None]
    assert len(table.model.requests) == 2
    assert await judge.is_reliable(state, Account("second"))

    table.debater.can_judge = False
    assert await judge.is_reliable(state, Account())
    assert not await judge.is_reliable(state, Account(), afresh=True)
    assert not await judge.is_reliable(state, Account("third"))
