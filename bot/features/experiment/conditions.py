"""A condition made ready to run: its opening event, its references, and what it is given when."""

from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256

from bot.core.cast import Preset
from bot.core.errors import SetupError
from bot.core.events import Contributed, Event, Member, Record, ReferenceAdded
from bot.core.sources import Document
from bot.engine.discussions import recipients_of, require_language
from bot.engine.service import Service
from bot.features.debate.controls import hear
from bot.features.debate.events import Opened, ThinkingRequested
from bot.features.debate.service import DEFAULT_PRESET, Debates
from bot.features.debate.state import DebateState
from bot.features.experiment.design import Condition, Design
from bot.views.strings import say

FRONT = "experiment"
Fingerprint = dict[str, str]


@dataclass(frozen=True, slots=True)
class ConditionPlan:
    condition: Condition
    opened: Opened
    references: tuple[Document, ...]

    @property
    def name(self) -> str:
        return self.condition.name

    @property
    def models(self) -> str:
        return ", ".join(dict.fromkeys(self.opened.models[s.id] for s in self.opened.preset.speakers))

    @property
    def judge(self) -> str:
        assert self.opened.preset.judge
        return self.opened.models[self.opened.preset.judge.id]

    def blank_state(self) -> DebateState:
        return DebateState("", Record(1, 0, self.opened))

    def fingerprint(self) -> Fingerprint:
        """Digests of all that runs must share to be pooled, by the name of the file's field."""
        condition, opened, preset = self.condition, self.opened, self.opened.preset
        values = {
            "language": opened.language,
            "topic": opened.topic,
            "reference": [document.text for document in self.references],
            "comments": condition.comments,
            "comments_after": condition.comments_after if condition.comments else None,
            "thinking": condition.thinking,
            "rounds": opened.rounds,
            "model": self.models,
            "search": (opened.search, opened.grounded),
            "preset": _preset_digest(preset),
            "judge": (self.judge, preset.model_dump_json(include={"rubric"}, exclude_defaults=True)),
            "MOOTHALL_HISTORY_DEPTH": opened.history_depth,
        }
        return {name: sha256(ascii(value).encode()).hexdigest()[:16] for name, value in values.items()}

    def next_treatment(self, state: DebateState) -> Event | None:
        """The reference, comment or request that is due. The log decides, so a restart is safe."""
        condition, by = self.condition, self.opened.author
        if state.status != "running":
            return None
        added = sum(isinstance(record.event, ReferenceAdded) for record in state.records)
        if added < len(self.references):
            return ReferenceAdded.of(self.references[added], by)
        if state.framed is None:
            return None
        heard = len(state.contributions)
        if state.rounds_done >= condition.comments_after and heard < len(condition.comments):
            member = Member(id=f"{FRONT}-member", name=say(state.language, "experiment.member"))
            return hear(state, Contributed(author=member, text=condition.comments[heard]), False)
        coming = state.rounds_done + 1
        if condition.thinking and coming <= state.rounds and coming not in state.thinking_rounds:
            return ThinkingRequested(author=by, round=coming)
        return None


async def plan_conditions(
    service: Service, design: Design, documents: Mapping[str, Document]
) -> list[ConditionPlan]:
    """Plans each condition. Whatever can refuse an experiment does so here, before any model call."""
    starter = Member(id=FRONT, name=say(design.language, "experiment.experimenter"))
    openings = [
        await service.of(Debates).plan(
            "",
            starter,
            condition.topic,
            rounds=condition.rounds,
            preset=condition.preset or None,
            language=design.language,
            readings_only=not condition.search,
        )
        for condition in design.conditions
    ]
    scoring = next((opened.preset for opened in openings if opened.preset.judge), None)
    scoring = scoring or await service.preset(DEFAULT_PRESET, design.language)
    plans = []
    for condition, opened in zip(design.conditions, openings, strict=True):
        if condition.search and not (opened.search or opened.grounded):
            raise SetupError("experiment.cannot_search", name=condition.name)
        if condition.comments and condition.comments_after > opened.rounds:
            raise SetupError("experiment.comments_too_late", name=condition.name, rounds=opened.rounds)
        references = tuple(dict.fromkeys(documents[source] for source in condition.reference))
        plans.append(
            ConditionPlan(
                condition, _with_shared_rules(service, design, condition, opened, scoring), references
            )
        )
    return plans


def _with_shared_rules(
    service: Service, design: Design, condition: Condition, opened: Opened, scoring: Preset
) -> Opened:
    """Gives the opening event the condition's model, and the judge and rubric that all share."""
    if scoring.judge is None or scoring.rubric is None:
        raise SetupError("experiment.no_judge")
    judge = scoring.judge.model_copy(update={"model": design.judge or scoring.judge.model})
    speakers = [s.model_copy(update={"model": condition.model or s.model}) for s in opened.preset.speakers]
    if any(s.id == judge.id or s.name.casefold() == judge.name.casefold() for s in speakers):
        raise SetupError("experiment.judge_speaks", name=condition.name, judge=judge.name)
    criteria = tuple(criterion.model_copy(update={"academic": None}) for criterion in scoring.rubric.criteria)
    rules = {
        "speakers": tuple(speakers),
        "judge": judge,
        # One rubric, whatever kind of question each condition asks, or their scores could not be compared.
        "rubric": scoring.rubric.model_copy(update={"criteria": criteria}),
        # Once, at the end. An earlier poor score would reveal the thinking and coach the speakers.
        "evaluate_every": opened.rounds,
        # Nobody is in the chair to be waited for.
        "waits": False,
    }
    infos = {speaker.id: service.model_info(speaker) for speaker in speakers}
    is_small = any(info.small for info in infos.values())
    infos[judge.id] = service.model_info(judge, judges=True)
    require_language(design.language, infos.values())
    return opened.model_copy(
        update={
            "preset": opened.preset.model_copy(update=rules),
            "models": {persona: info.name for persona, info in infos.items()},
            "recipients": recipients_of(infos.values()),
            "small_model": is_small,
        }
    )


def _preset_digest(preset: Preset) -> str:
    """The preset as JSON, without what the fingerprint has elsewhere or no model sees."""
    unseen = {"model", "avatar", "avatar_digest", "colour", "emoji"}
    return preset.model_dump_json(
        exclude={"speakers": {"__all__": unseen}, "judge": unseen, "rubric": True, "evaluate_every": True},
        exclude_defaults=True,
    )
