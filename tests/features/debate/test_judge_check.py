from bot.core.errors import Fault, ModelError
from bot.engine.caller import Account
from bot.features.debate.service import Debates


async def test_an_unreadable_check_holds_for_one_debate_and_a_fresh_check_replaces_the_stored_one(table):
    state = await table.debate()
    judge = table.service.of(Debates).judge
    table.use_model(name="another")

    table.model.script += [ModelError(Fault.EMPTY, "another")] * 2
    calls = len(table.model.requests)
    assert [await judge.is_reliable(state, Account("first")) for _ in range(2)] == [False, False]
    assert len(table.model.requests) == calls + 2
    assert await judge.is_reliable(state, Account("second"))

    table.debater.can_judge = False
    assert await judge.is_reliable(state, Account())
    assert not await judge.is_reliable(state, Account(), afresh=True)
    assert not await judge.is_reliable(state, Account("third"))
