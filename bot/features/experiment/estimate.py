"""What the runs still to do will take, worked out without calling a model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.core.events import Event, Record, Statement
from bot.core.language import estimate_tokens
from bot.core.model import ModelInfo, ModelRequest
from bot.core.spending import Caps, Spent
from bot.core.steps import Announce, Speak, Turn
from bot.engine.caller import Caller, Models
from bot.evidence.library import Library
from bot.features.debate.events import Searched
from bot.features.debate.framing import as_asked, from_claim, is_yes_no
from bot.features.debate.judging.scoring import check_requests, scoring_request
from bot.features.debate.readings import Reading, reading_budget
from bot.features.debate.rules import Evaluate, FindSources, Frame, next_step
from bot.features.debate.state import DebateState
from bot.features.debate.statement.requests import TurnPrompt
from bot.features.debate.statement.small_model import Script
from bot.features.experiment.conditions import ConditionPlan

_UNIT = {"en": "word ", "ja": "語"}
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
    """The calls, cost and time needed if no reply takes a second try. Those can double it."""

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

    def exceeded_caps(self, caps: Caps, today: Spent) -> dict[str, float]:
        needs = {
            "debate_calls": self.run_calls,
            "debate_cost": self.run_cost,
            "day_calls": today.calls + self.calls,
            "day_cost": self.cost and today.cost + self.cost,
        }
        limits = {cap: getattr(caps, cap) for cap in needs}
        return {cap: limit for cap, limit in limits.items() if limit is not None and needs[cap] > limit}


async def estimate(models: Models, runs: Sequence[ConditionPlan]) -> Estimate:
    """Estimates the runs. `runs` lists a condition once for each run of it."""
    counts = Counter(plan.name for plan in runs)
    plans = {plan.name: plan for plan in runs}
    batches = [(list(_calls_of_a_run(models, plan)), counts[name]) for name, plan in plans.items()]
    samples = check_requests(runs[0].blank_state())
    batches.append(([_Call(_judge(models, runs[0]), _tokens(sample)) for sample in samples], 1))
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


def _calls_of_a_run(models: Models, plan: ConditionPlan) -> Iterator[_Call]:
    """Lists a run's calls by playing the debate's rules with blank statements of full length."""
    state, opened = plan.blank_state(), plan.opened
    text = _UNIT[opened.language] * opened.preset.max_length

    def log(event: Event) -> None:
        state.apply(Record(state.last_seq + 1, 0, event))

    while True:
        while treatment := plan.next_treatment(state):
            log(treatment)
        match step := next_step(state):
            case Frame():
                caller = models.caller(opened.preset.speakers[0].model)
                yield from [_Call(caller)] * _framing_calls(caller, plan)
                log(as_asked(opened.topic, opened.language))
            case FindSources():
                for speaker in step.speakers:
                    log(Searched(speaker=speaker.id, round=step.round, query=""))
            case Speak():
                for turn in step.turns:
                    yield from _calls_of_a_turn(models.caller(turn.speaker.model), state, turn, text)
                    log(
                        Statement(
                            speaker=turn.speaker.id, round=turn.round, text=text, answers=turn.answers, seen=0
                        )
                    )
            case Evaluate():
                judge = _judge(models, plan)
                yield _Call(
                    judge,
                    _tokens(scoring_request(state, step, judge.info.context_tokens))
                    + reference_tokens(judge.info, state),
                )
                return
            case Announce():
                log(step.event)
            case _:
                raise TypeError(step)


def _framing_calls(caller: Caller, plan: ConditionPlan) -> int:
    topic, language = plan.opened.topic, plan.opened.language
    if not plan.opened.preset.has_sides or (language == "en" and from_claim(topic)):
        return 0
    if not caller.info.is_guided_in(language):
        return 1
    return 2 - is_yes_no(topic, language)


def _calls_of_a_turn(caller: Caller, state: DebateState, turn: Turn, text: str) -> Iterator[_Call]:
    has_sources = bool(state.sources or state.opened.search)
    if caller.info.is_guided_in(state.language):
        # It writes a statement in pieces, and its choice of a quotation and its reasons apart.
        chooses = has_sources and turn.speaker.role != "chair" and not turn.answers
        yield from [_Call(caller)] * (len(Script(state, turn).brief(None)) + chooses + turn.reveals)
        return
    prompt = TurnPrompt(state, turn, caller.info, Library(), Reading())
    request, calls = prompt.request(), len(prompt.brief((), ""))
    read = (
        _tokens(request)
        + reference_tokens(caller.info, state)
        + bool(state.opened.search) * _EXCERPT_TOKENS[state.language]
    )
    is_grounded = state.opened.grounded and caller.info.grounds and turn.searches
    written = estimate_tokens(text) * (1 + turn.reveals) // calls
    yield from [_Call(caller, read, written, _SEARCH_FEE * is_grounded)] * calls


def reference_tokens(model: ModelInfo, state: DebateState) -> int:
    """The references' tokens in one prompt. All count, since no server promises to cache them."""
    whole = sum(estimate_tokens(added.text) for added in state.references.values())
    return min(whole, reading_budget(model, state.language))


def _judge(models: Models, plan: ConditionPlan) -> Caller:
    assert plan.opened.preset.judge
    return models.judge(plan.opened.preset.judge.model)


def _tokens(request: ModelRequest) -> int:
    return estimate_tokens(request.system + request.user)
