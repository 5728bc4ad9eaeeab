"""Scores rounds, with a model that has first shown that it can tell a good debate from a bad one."""

import asyncio
from hashlib import sha256

from bot.core.errors import Fault, ModelError
from bot.core.events import Evaluated
from bot.core.model import ModelRequest
from bot.core.steps import Evaluate
from bot.engine.caller import Account, Caller
from bot.engine.models import Models
from bot.engine.store_port import Memory
from bot.formats.rounds import scoring
from bot.formats.rounds.scoring import Scorecard
from bot.formats.rounds.state import DebateState

_ATTEMPTS = 2
_UNREADABLE = (Fault.EMPTY, Fault.BLOCKED, Fault.TOO_LONG)


class Judge:
    def __init__(self, models: Models, memory: Memory) -> None:
        self._models = models
        self._memory = memory
        self._checking = asyncio.Lock()

    async def evaluate(self, state: DebateState, step: Evaluate, account: Account) -> Evaluated:
        card = None
        if reliable := await self.is_reliable(state, account):
            request = scoring.scoring_request(state, step, self._caller(state).info.context_tokens)
            card = await self._score(state, account, "evaluation", request)
        return scoring.evaluation(state, step, card, reliable)

    async def is_reliable(self, state: DebateState, account: Account) -> bool:
        """Checked once for each model, rubric and language."""
        assert state.preset.rubric
        good, bad = scoring.check_requests(state)
        name = (await self._caller(state).prepare()).name
        key = f"judge:{name}:{sha256(good.system.encode()).hexdigest()[:16]}"
        if (known := await self._memory.recall(key)) is None:
            async with self._checking:
                if (known := await self._memory.recall(key)) is None:
                    cards = [
                        await self._score(state, account, "judge_check", sample) for sample in (good, bad)
                    ]
                    known = "passed" if scoring.tells_apart(state.preset.rubric, *cards) else "failed"
                    await self._memory.remember(key, known)
        return known == "passed"

    def _caller(self, state: DebateState) -> Caller:
        assert state.preset.judge
        return self._models.judge(state.preset.judge.model)

    async def _score(
        self, state: DebateState, account: Account, purpose: str, request: ModelRequest
    ) -> Scorecard | None:
        assert state.preset.rubric
        for _ in range(_ATTEMPTS):
            try:
                reply = await self._caller(state).call(account, purpose, request)
            except ModelError as error:
                if error.fault not in _UNREADABLE:
                    raise
            else:
                if card := scoring.read_scorecard(state.preset.rubric, reply.text):
                    return card
        return None
