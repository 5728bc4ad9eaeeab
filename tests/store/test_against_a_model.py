"""Random histories, checked step by step against a plain model of the port."""

import asyncio
import itertools
from contextlib import AsyncExitStack
from dataclasses import replace

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from bot.core.discussion import Stored
from bot.core.errors import CapError
from bot.core.events import Record
from bot.core.model import Usage
from bot.core.spending import Caps, Spent
from tests.store.samples import DAY, MIKA, NOON, REN, call, opened, said, spoke, start

SETTINGS = settings(max_examples=8, stateful_step_count=20)
DRAFTS = st.lists(st.builds(spoke, st.text()), max_size=2).map(tuple)
AUTHORS = st.sampled_from([None, MIKA, REN])
CENTS = st.none() | st.integers(0, 20)


@pytest.fixture
def driven(reopen):
    with asyncio.Runner() as runner:
        stack = AsyncExitStack()
        yield runner.run, runner.run(stack.enter_async_context(reopen()))
        runner.run(stack.aclose())


def test_a_log(driven):
    run, store = driven
    names = map(str, itertools.count())

    class Log(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.header = run(start(store, next(names)))
            self.records, self.drafts, self.unfinished = [Record(1, NOON, opened())], (), True

        def change(self, raise_epoch=False, **changes):
            self.header = replace(self.header, epoch=self.header.epoch + raise_epoch, **changes)

        @rule(
            event=st.builds(said, st.text(), AUTHORS),
            status=st.sampled_from(["running", "paused"]),
            drafts=st.none() | DRAFTS,
            interrupt=st.booleans(),
        )
        def append(self, event, status, drafts, interrupt):
            record = Record(len(self.records) + 1, self.header.active_at + 0.1, event)
            header = run(store.log.append(self.header, record, status, drafts=drafts, interrupt=interrupt))
            self.records.append(record)
            self.drafts, self.unfinished = self.drafts if drafts is None else drafts, True
            self.change(interrupt, status=status, last_seq=record.seq, active_at=record.at)
            assert header == self.header

        @rule(drafts=DRAFTS)
        def save_drafts(self, drafts):
            run(store.log.save_drafts(self.header, drafts))
            self.drafts = drafts

        @rule(owner=st.sampled_from(["one", "two"]))
        def claim(self, owner):
            self.change(owner != self.header.owner, owner=owner)
            assert run(store.log.claim(self.header.id, owner)) == Stored(
                self.header, self.records, self.drafts
            )

        @rule(index=st.integers(0, 9), text=st.text(), author=AUTHORS)
        def rewrite(self, index, text, author):
            index %= len(self.records)
            self.records[index] = replace(
                self.records[index], event=(said if index else opened)(text, author)
            )
            run(store.log.rewrite(self.header, [self.records[index]]))
            first, self.drafts = self.records[0].event, ()
            self.change(True, title=first.topic, starter=first.author.id if first.author else "")

        @rule(behind=st.integers(0, 1), idle=st.booleans())
        def deliver(self, behind, idle):
            seq = self.header.last_seq - behind
            run(store.log.mark_delivered(self.header.id, seq, [], idle))
            self.change(delivered=max(seq, self.header.delivered))
            self.unfinished &= not (idle and not behind)

        @invariant()
        def agrees(self):
            name, authors = self.header.id, {record.event.author for record in self.records} - {None}
            assert run(store.log.load(name)) == Stored(self.header, self.records, self.drafts)
            assert run(store.catalogue.unfinished("discord", ["s"])) == [self.header] * self.unfinished
            assert run(store.catalogue.involving(REN.id)) == [name] * (REN in authors)
            assert run(store.catalogue.stale("discord", NOON + DAY, 5)) == [name] * bool(authors)

        def teardown(self):
            run(store.log.delete(self.header.id))

    run_state_machine_as_test(Log, settings=SETTINGS)


def test_the_tallies(driven):
    run, store = driven
    days = itertools.count()

    def dollars(cents):
        return None if cents is None else cents / 100

    class Ledger(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.at = NOON + next(days) * DAY
            self.calls = {}

        def sum(self, server):
            found = [entry for held, entry in self.calls.items() if server in (None, held.call.server)]
            cents, count = [cents for cents, _ in found], len(found)
            cost, estimated = sum(filter(None, cents)), sum(estimated for _, estimated in found)
            return cost, Spent(count, 100 * count, 50 * count, cost / 100, cents.count(None), estimated)

        @rule(server=st.sampled_from("st"), cents=CENTS, cap=st.none() | st.integers(0, 60))
        def reserve(self, server, cents, cap):
            attempt = call(f"{server}{self.at}", server, at=self.at, cost=dollars(cents))
            reserving = store.ledger.reserve(attempt, Caps(server_day_cost=dollars(cap)), 0)
            if cap is not None and self.sum(server)[0] + (cents or 0) > cap:
                with pytest.raises(CapError):
                    run(reserving)
            else:
                self.calls[run(reserving)] = cents, True

        @rule(index=st.integers(0, 9), cents=CENTS, estimated=st.booleans())
        def settle(self, index, cents, estimated):
            if self.calls:
                reservation = list(self.calls)[index % len(self.calls)]
                run(store.ledger.settle(reservation, Usage(100, 50, dollars(cents)), estimated))
                self.calls[reservation] = cents, estimated

        @invariant()
        def agrees(self):
            assert run(store.ledger.spent(f"s{self.at}")) == self.sum("s")[1]
            for server in (None, "t"):
                found = [spent for _, spent in run(store.ledger.spent_by_day(server, self.at))]
                assert (found or [Spent()]) == [self.sum(server)[1]]

    run_state_machine_as_test(Ledger, settings=SETTINGS)
