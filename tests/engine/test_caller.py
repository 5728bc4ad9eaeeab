import asyncio
from unittest.mock import Mock

import pytest

from bot.core.errors import CapError, Fault, ModelError, StoreError
from bot.core.model import ModelRequest, Usage
from bot.core.spending import Caps, ServerSettings, Spent
from bot.engine.caller import Account, Caller
from bot.engine.policies import Policies
from bot.views.status import describe_wait
from tests.engine.fakes import FakeClock, FakeModel, until


class Rig:
    def __init__(self, store, per_minute=0, slots=0, **caps):
        self.clock = FakeClock()
        self.model = FakeModel(self.clock, slots)
        self.policies = Policies(store.key_values, Caps(**caps))
        self.caller = Caller(self.model, store.ledger, self.policies, self.clock, per_minute)
        self.waits = []

    def call(self, discussion="a1", **options):
        """A discussion's first letter names its server."""

        def note(waiting):
            self.waits.append((discussion, waiting.cause.key, round(waiting.seconds, 1)))

        account, request = Account(discussion, discussion[0], note), ModelRequest("", discussion, 100)
        return asyncio.create_task(self.caller.call(account, "statement", request, **options))

    def fail(self, fault, times=1, **details):
        self.model.faults.extend(ModelError(fault, "fake", **details) for _ in range(times))

    @property
    def times(self):
        return [at for _, at in self.model.calls]


async def test_the_window_slides_and_each_wait_is_told(store):
    rig = Rig(store, per_minute=2)
    await rig.call()
    rig.clock.time += 25
    for _ in range(4):
        await rig.call()
    assert rig.times == [0, 25, 60, 85, 120]
    assert rig.waits == [("a1", "waits.rate", seconds) for seconds in (35, 25, 35)]
    assert (await store.ledger.spent("a1")).calls == 5


async def test_a_wait_too_short_to_feel_is_not_told(store):
    rig = Rig(store, per_minute=1)
    await rig.call()
    rig.clock.time += 59
    await rig.call()
    assert (rig.times, rig.waits) == ([0, 60], [])


async def test_another_process_or_a_restart_meets_the_same_window(store):
    await Rig(store, per_minute=1).call()
    other = Rig(store, per_minute=1)
    await other.call("b1")
    assert other.times == [60]


async def test_servers_take_turns_at_a_quota_and_the_estimates_come_true(store):
    rig = Rig(store, per_minute=1)
    await rig.call("z0")
    await asyncio.gather(*map(rig.call, ["a1", "a2", "a3", "b1", "c1", "b2"]))
    served = rig.model.calls[1:]
    assert served == [("a1", 60), ("b1", 120), ("c1", 180), ("a2", 240), ("b2", 300), ("a3", 360)]
    assert [(name, seconds) for name, _, seconds in rig.waits] == served


async def test_servers_take_turns_at_a_single_slot(store):
    rig = Rig(store, slots=1)
    rig.model.open.clear()
    calls = [rig.call("z0")]
    await until(lambda: rig.model.calls)
    calls += map(rig.call, ["a1", "a2", "b1"])
    await until(lambda: len(rig.waits) == 3)
    assert rig.waits == [("a1", "waits.busy", 5), ("b1", "waits.busy", 10), ("a2", "waits.busy", 15)]
    assert len(rig.model.calls) == 1
    rig.model.open.set()
    await asyncio.gather(*calls)
    assert [name for name, _ in rig.model.calls] == ["z0", "a1", "b1", "a2"]


async def test_a_debate_is_not_told_that_it_waits_for_itself(store):
    rig = Rig(store, slots=1)
    await asyncio.gather(rig.call(), rig.call())
    assert not rig.waits


@pytest.mark.parametrize("leaves", [0, 1], ids=["at the front", "behind it"])
async def test_a_cancelled_waiter_costs_nothing_and_holds_nobody_up(store, leaves):
    rig = Rig(store, per_minute=1)
    await rig.call("z0")
    rig.clock.running.clear()
    names = ["a1", "b1", "c1"]
    calls = list(map(rig.call, names))
    await until(lambda: rig.clock.sleeps)
    calls.pop(leaves).cancel()
    rig.clock.running.set()
    await asyncio.gather(*calls)
    assert await store.ledger.spent(names.pop(leaves)) == Spent()
    assert rig.model.calls[1:] == list(zip(names, (60, 120), strict=True))


RETRIES = {
    Fault.MINUTE_QUOTA: [20, 40, 60],
    Fault.OVERLOADED: [3, 10, 30],
    Fault.UNREACHABLE: [1, 5],
    Fault.CUT: [1],
}


@pytest.mark.parametrize("fault", Fault)
async def test_each_fault_is_retried_only_if_that_can_help(store, fault):
    rig, waits = Rig(store), RETRIES.get(fault, [])
    rig.fail(fault, times=9)
    with pytest.raises(ModelError) as caught:
        await rig.call()
    assert caught.value.fault is fault
    assert rig.clock.sleeps == waits
    assert rig.waits == [("a1", f"waits.{fault}", seconds) for seconds in waits]
    spent, calls = await store.ledger.spent("a1"), len(waits) + 1
    maybe_billed = calls if fault in (Fault.TIMEOUT, Fault.CUT) else 0
    assert (len(rig.model.calls), spent.calls, spent.estimated_calls) == (calls, calls, maybe_billed)
    assert spent.cost == pytest.approx(0.01 * maybe_billed)


@pytest.mark.parametrize(("asked", "waited"), [(7, 7), (9999, 120)])
async def test_the_providers_own_wait_is_kept_within_reason(store, asked, waited):
    rig = Rig(store)
    rig.fail(Fault.MINUTE_QUOTA, retry_after=asked)
    assert (await rig.call()).text == "So"
    assert rig.times == [0, waited]


async def test_a_used_up_quota_holds_back_other_debates_too(store):
    rig = Rig(store)
    rig.clock.running.clear()
    rig.fail(Fault.MINUTE_QUOTA, retry_after=30)
    first = rig.call("a1")
    await until(lambda: rig.waits)
    second = rig.call("b1")
    await until(lambda: len(rig.waits) == 2)
    rig.clock.running.set()
    await asyncio.gather(first, second)
    assert rig.times == [0, 30, 30]


async def test_a_hold_that_grows_during_a_wait_is_waited_out(store):
    rig = Rig(store, per_minute=1)
    rig.model.open.clear()
    rig.clock.running.clear()
    rig.fail(Fault.MINUTE_QUOTA, retry_after=100)
    first, second = rig.call("a1"), rig.call("b1")
    await until(lambda: rig.clock.sleeps)
    rig.model.open.set()
    await until(lambda: len(rig.clock.sleeps) == 2)
    first.cancel()
    rig.clock.running.set()
    await second
    assert rig.times == [0, 100]


async def test_retrying_can_be_declined(store):
    rig = Rig(store)
    rig.fail(Fault.OVERLOADED)
    with pytest.raises(ModelError):
        await rig.call(give_up_on=set(Fault))
    assert rig.times == [0]


async def test_a_stream_that_broke_off_is_taken_back(store):
    rig, listener = Rig(store), Mock()
    rig.fail(Fault.CUT)
    await rig.call(listener=listener)
    assert [call[0] for call in listener.mock_calls] == ["feed", "start_over", "feed"]


async def test_a_refusal_teaches_the_real_window(store):
    rig = Rig(store)
    rig.fail(Fault.TOO_LONG, context_tokens=2048)
    with pytest.raises(ModelError):
        await rig.call()
    assert rig.caller.info.context_tokens == 2048


async def test_an_unusable_reply_is_counted_at_its_real_size(store):
    rig = Rig(store)
    rig.fail(Fault.EMPTY, usage=Usage(70, 30, 0.5))
    with pytest.raises(ModelError):
        await rig.call()
    await rig.call()
    assert await store.ledger.spent("a1") == Spent(2, 80, 35, 0.501)


async def test_a_cancelled_call_stands_at_its_estimate_and_frees_its_slot(store):
    rig = Rig(store, slots=1)
    rig.model.open.clear()
    cancelled, next_one = rig.call("a1"), rig.call("b1")
    await until(lambda: rig.model.calls)
    cancelled.cancel()
    rig.model.open.set()
    await next_one
    spent = await store.ledger.spent("a1")
    assert (spent.calls, spent.estimated_calls, spent.output_tokens, spent.cost) == (1, 1, 100, 0.01)


@pytest.mark.parametrize("scope", ["debate", "server_day", "day"])
@pytest.mark.parametrize(("measure", "limit"), [("calls", 2), ("cost", 0.0115)])
async def test_each_cap_is_checked_before_the_call(store, scope, measure, limit):
    rig = Rig(store, **{f"{scope}_{measure}": limit})
    await rig.call()
    await rig.call()
    with pytest.raises(CapError, match=f"caps.{scope}_{measure}"):
        await rig.call()
    assert len(rig.model.calls) == 2


async def test_a_retry_is_held_to_the_caps_as_they_now_are(store):
    rig = Rig(store)
    rig.clock.running.clear()
    rig.fail(Fault.OVERLOADED)
    call = rig.call()
    await until(lambda: rig.waits)
    await rig.policies.save("a", ServerSettings(caps=Caps(debate_calls=1)))
    rig.clock.running.set()
    with pytest.raises(CapError):
        await call
    assert len(rig.model.calls) == 1


@pytest.mark.parametrize("step", ["reserve", "settle"])
async def test_without_the_ledger_nothing_is_called_but_a_paid_reply_is_kept(store, monkeypatch, step):
    rig = Rig(store)
    monkeypatch.setattr(store.ledger, step, Mock(side_effect=StoreError("store.full")))
    [outcome] = await asyncio.gather(rig.call(), return_exceptions=True)
    assert (isinstance(outcome, StoreError), len(rig.model.calls)) == (
        (True, 0) if step == "reserve" else (False, 1)
    )


async def test_a_slow_reading_is_told_as_a_wait(store):
    rig, signals = Rig(store), []
    complete = rig.model.complete

    async def read_slowly(request, on_text, on_reading):
        on_reading(0.256, 80)
        return await complete(request, on_text)

    rig.model.complete = read_slowly
    await rig.caller.call(Account(signal=signals.append), "statement", ModelRequest("", "", 100))
    [waiting] = signals
    assert describe_wait("en", waiting) == "The model is reading: 25% so far. About 80 s."
    assert "25%" in describe_wait("ja", waiting)
