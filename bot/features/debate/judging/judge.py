"""Scores rounds and compares sides, with a model that has shown that it can tell good debates from bad."""

import asyncio
from collections import deque
from collections.abc import Callable
from functools import partial
from hashlib import sha256
from typing import TypeVar

from bot.core.causes import Cause
from bot.core.errors import PROMPT_FAULTS, ModelError, MoothallError, StoreError
from bot.core.model import ModelRequest
from bot.engine.caller import Account, Caller, Models
from bot.engine.store_port import KeyValues
from bot.evidence.library import Library
from bot.features.debate.events import Evaluated, Judged
from bot.features.debate.judging import scoring, verdict
from bot.features.debate.readings import Material, system_prompt
from bot.features.debate.rules import Evaluate
from bot.features.debate.state import DebateState

T = TypeVar("T")
_ATTEMPTS = 2
_DEBATES_REMEMBERED = 1000


class Judge:
    def __init__(self, models: Models, memory: KeyValues) -> None:
        self._models = models
        self._memory = memory
        self._checking = asyncio.Lock()
        self._unreadable: deque[tuple[str, str]] = deque(maxlen=_DEBATES_REMEMBERED)

    async def evaluate(
        self, state: DebateState, step: Evaluate, material: Material, account: Account
    ) -> Evaluated:
        card, library = None, Library()
        if reliable := await self.is_reliable(state, account):
            assert state.preset.rubric
            caller = self._caller(state)
            library, sources = await material.for_review(state, caller, account)
            request = scoring.scoring_request(state, step, caller.info.context_tokens, sources)
            card = await _ask(
                caller, account, "evaluation", request, partial(scoring.read_scorecard, state.preset.rubric)
            )
        return scoring.evaluation(state, step, card, reliable is not False, library)

    async def compare(self, state: DebateState, material: Material, account: Account) -> Judged:
        """Judges which side won. An ended debate cannot pause, so a failure becomes why it was not judged."""
        try:
            if not (reliable := await self.is_reliable(state, account)):
                raise MoothallError("recap.unreadable" if reliable is None else "recap.judge_unreliable")
            assert state.framed
            caller, cases = self._caller(state), verdict.cases_of(state)
            library, sources = await material.for_review(state, caller, account)
            opening = system_prompt(state), sources
            orders = verdict.requests(
                state.language, state.framed.motion, cases["for"], cases["against"], caller.info, opening
            )
            return verdict.judged(state, library, *await choose_in_both_orders(caller, account, orders))
        except StoreError:
            raise
        except MoothallError as error:
            return Judged(outcome="not_judged", cause=Cause.of(error))

    async def is_reliable(self, state: DebateState, account: Account, *, afresh: bool = False) -> bool | None:
        """Whether the judge tells good debates from bad. Tested once per model, rubric and language.

        Replies that cannot be read prove nothing: that gives None, and the next debate repeats the check.
        """
        rubric, caller = state.opened.preset.rubric, self._caller(state)
        assert rubric
        digest = sha256(scoring.instructions(state, rubric).encode()).hexdigest()[:16]
        key = f"judge:{(await caller.prepare()).name}:{digest}"
        if not afresh and (known := await self._memory.recall(key)) is not None:
            return known == "passed"
        async with self._checking:
            if not afresh and (known := await self._memory.recall(key)) is not None:
                return known == "passed"
            if account.discussion and (key, account.discussion) in self._unreadable:
                return None
            read, cards = partial(scoring.read_scorecard, rubric), []
            for sample in scoring.check_requests(state):
                if (card := await _ask(caller, account, "judge_check", sample, read)) is None:
                    self._unreadable.append((key, account.discussion))
                    return None
                cards.append(card)
            passed = scoring.tells_apart(rubric, *cards)
            await self._memory.remember(key, "passed" if passed else "failed")
            return passed

    def _caller(self, state: DebateState) -> Caller:
        assert state.preset.judge
        return self._models.judge(state.preset.judge.model)


async def choose_in_both_orders(
    caller: Caller, account: Account, orders: tuple[ModelRequest, ModelRequest]
) -> list[verdict.SideChoice | None]:
    asked = (_ask(caller, account, "verdict", request, verdict.read_choice) for request in orders)
    outcomes = await asyncio.gather(*asked, return_exceptions=True)
    if failure := next((outcome for outcome in outcomes if isinstance(outcome, BaseException)), None):
        raise failure
    return [outcome for outcome in outcomes if not isinstance(outcome, BaseException)]


async def _ask(
    caller: Caller, account: Account, purpose: str, request: ModelRequest, read: Callable[[str], T | None]
) -> T | None:
    for _ in range(_ATTEMPTS):
        try:
            reply = await caller.call(account, purpose, request)
        except ModelError as error:
            if error.fault not in PROMPT_FAULTS:
                raise
        else:
            if found := read(reply.text):
                return found
    return None
