"""What the runs still to do will take, worked out without calling a model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.core.cast import Persona
from bot.core.events import Framed
from bot.core.language import estimate_tokens
from bot.core.model import ModelRequest
from bot.core.policy import Caps
from bot.core.spending import Spent
from bot.core.steps import Turn
from bot.engine.caller import Caller
from bot.engine.models import Models
from bot.experiment.arms import Arm
from bot.formats.rounds.flow import POINTS_PER_STATEMENT
from bot.formats.rounds.framing import is_yes_no
from bot.formats.rounds.prompts import brief_for
from bot.formats.rounds.scoring import check_requests

_TOKENS_PER_UNIT = {"en": 1.5, "ja": 1.0}
_EXCERPT_TOKENS = {"en": 600, "ja": 1900}
_SHORT_PROMPT, _SHORT_REPLY = 400, 120
_SECONDS_PER_CALL = 3.0
_SEARCH_FEE = 0.014


@dataclass(frozen=True, slots=True)
class _Call:
    caller: Caller
    read: int = _SHORT_PROMPT
    written: int = _SHORT_REPLY
    fee: float = 0


@dataclass(frozen=True, slots=True)
class Estimate:
    """If no reply needs a second try. Those can double it."""

    calls: int
    cost: float
    """Of the calls that have a price."""
    unpriced: tuple[str, ...]
    seconds: float
    run_calls: int
    run_cost: float
    """These two are of the largest run."""

    @property
    def is_free(self) -> bool:
        return not self.cost and not self.unpriced

    def caps_in_the_way(self, caps: Caps, today: Spent) -> dict[str, float]:
        needs = {
            "debate_calls": self.run_calls,
            "debate_cost": self.run_cost,
            "day_calls": today.calls + self.calls,
            "day_cost": self.cost and today.cost + self.cost,
        }
        limits = {cap: getattr(caps, cap) for cap in needs}
        return {cap: limit for cap, limit in limits.items() if limit is not None and needs[cap] > limit}


async def estimate(models: Models, runs: Sequence[Arm]) -> Estimate:
    """`runs` has a condition once for each run of it."""
    counts = Counter(arm.name for arm in runs)
    arms = {arm.name: arm for arm in runs}
    batches = [(list(_calls_of_a_run(models, arm)), counts[name]) for name, arm in arms.items()]
    batches.append(([_judging(models, runs[0], 0)] * 2, 1))
    per_model: Counter[Caller] = Counter()
    for calls, times in batches:
        per_model.update(call.caller for call in calls * times)
    for caller in per_model:
        # This loads the list of prices. The embedded model, which would be downloaded, needs none.
        if caller.price(1, 1) is None:
            await caller.prepare()
    costs = [sum((c.caller.price(c.read, c.written) or 0) + c.fee for c in calls) for calls, _ in batches]
    # The first minute's allowance is there at once.
    limited = (60 * (n / caller.per_minute - 1) for caller, n in per_model.items() if caller.per_minute)
    return Estimate(
        calls=per_model.total(),
        cost=sum(cost * times for cost, (_, times) in zip(costs, batches, strict=True)),
        unpriced=tuple(caller.info.name for caller in per_model if caller.price(1, 1) is None),
        seconds=max([per_model.total() * _SECONDS_PER_CALL, *limited]),
        run_calls=max(len(calls) for calls, _ in batches[:-1]),
        run_cost=max(costs[:-1]),
    )


def _calls_of_a_run(models: Models, arm: Arm) -> Iterator[_Call]:
    opened, condition, preset = arm.opened, arm.condition, arm.opened.preset
    if preset.has_sides and not is_yes_no(opened.topic, opened.language):
        yield _Call(models.caller(preset.speakers[0].model))
    turns = [Turn(speaker, n) for n in range(1, opened.rounds + 1) for speaker in preset.speakers]
    room = (opened.rounds - condition.comments_after) * len(preset.speakers)
    out_of_turn = -(-len(condition.comments) // POINTS_PER_STATEMENT) - room
    turns += [Turn(preset.speakers[0], 0)] * (out_of_turn if condition.comments else 0)
    prompts = {speaker.id: _prompt_tokens(arm, speaker) for speaker in preset.speakers}
    has_sources, length = bool(arm.references or opened.search), _statement_tokens(arm)
    for heard, turn in enumerate(turns):
        caller = models.caller(turn.speaker.model)
        if caller.info.small:
            # It writes a statement in pieces, and its choice of a quotation and its reasons apart.
            pieces = (3 if turn.speaker.role == "chair" else 1 + has_sources) + condition.thinking
            yield from [_Call(caller)] * pieces
            continue
        read = prompts[turn.speaker.id] + min(heard, opened.history_depth + 1) * length
        read += has_sources * _EXCERPT_TOKENS[opened.language]
        is_grounded = opened.grounded and caller.info.grounds and turn.round == 1
        yield _Call(caller, read, length * (1 + condition.thinking), _SEARCH_FEE * is_grounded)
    yield _judging(models, arm, len(turns))


def _judging(models: Models, arm: Arm, statements: int) -> _Call:
    assert arm.opened.preset.judge
    sample, _ = check_requests(arm.blank_state())
    read = estimate_tokens(sample.system) + (statements * _statement_tokens(arm) or _SHORT_PROMPT)
    return _Call(models.judge(arm.opened.preset.judge.model), read)


def _statement_tokens(arm: Arm) -> int:
    return round(arm.opened.preset.max_length * _TOKENS_PER_UNIT[arm.opened.language])


def _prompt_tokens(arm: Arm, speaker: Persona) -> int:
    """Of its real prompt, before anything has been said."""
    state, topic = arm.blank_state(), arm.opened.topic
    state.framed = Framed(motion=topic, position_for=topic, position_against=topic)
    [request] = brief_for(state, Turn(speaker, 1), (), 0, None).parts
    assert isinstance(request, ModelRequest)
    return estimate_tokens(request.system + request.user)
