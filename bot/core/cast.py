"""Who takes part in a debate and by what rules. A debate keeps its own copy, in one language."""

from hashlib import sha256
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from bot.core.frozen import Frozen

MAX_ROUNDS = 30
MAX_SPEAKERS = 12
Role = Literal["for", "against", "chair", "judge", "voice"]
"""A persona's part in a debate. A "voice" has no side, and argues from its character."""
Level = Literal["school", "university", "general"]
LEVELS: tuple[Level, ...] = ("school", "university", "general")
Text = Annotated[str, Field(min_length=1)]
Descriptions = Annotated[tuple[Text, ...], Field(min_length=5, max_length=5)]
"""A criterion's descriptions of what earns 1, 2, 3, 4 and 5."""


class Persona(Frozen):
    id: Text
    name: Annotated[str, Field(min_length=1, max_length=70)]
    role: Role = "voice"
    emoji: str = ""
    colour: Annotated[str, Field(pattern=r"^#[0-9A-Fa-f]{6}$")]
    avatar: str = ""
    """Where the presets find its picture; empty for one drawn from its initial."""
    avatar_digest: str = ""
    character: Text
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    model: str = ""
    """Its model, as a `ModelName`; empty for the operator's default. Never an address or a key."""
    search_angle: str = ""
    """Words added to the topic when it searches."""

    @property
    def look(self) -> str:
        """A short hash that changes whenever its picture does."""
        drawn_from = self.avatar_digest if self.avatar else f"{self.name}{self.colour}"
        return sha256(drawn_from.encode()).hexdigest()[:8]


class FocusWording(Frozen):
    title: Text
    instruction: Text


class Focus(Frozen):
    """What one round concentrates on."""

    id: Text
    title: Text
    instruction: Text
    academic: FocusWording | None = None
    """The wording used instead for a question about what is true."""


class CriterionWording(Frozen):
    name: Text
    levels: Descriptions


class Criterion(Frozen):
    id: Text
    name: Text
    levels: Descriptions
    academic: CriterionWording | None = None
    """The wording used instead for a question about what is true. Its score keeps the same ID."""


class Rubric(Frozen):
    criteria: Annotated[tuple[Criterion, ...], Field(min_length=1)]
    good_total: int

    @property
    def best_total(self) -> int:
        return sum(len(criterion.levels) for criterion in self.criteria)


class Preset(Frozen):
    name: Text
    speakers: Annotated[tuple[Persona, ...], Field(min_length=1, max_length=MAX_SPEAKERS)]
    judge: Persona | None = None
    rubric: Rubric | None = None
    rounds: Annotated[int, Field(ge=1, le=MAX_ROUNDS)] = 3
    focus: Annotated[tuple[Focus, ...], Field(min_length=1)]
    rules: tuple[Text, ...] = ()
    max_length: Annotated[int, Field(ge=20)]
    """A statement's length limit: words in English, characters in Japanese."""
    blind_openings: bool = False
    evaluate_every: Annotated[int, Field(ge=1)] = 3
    invite_every: Annotated[int, Field(ge=0)] = 0
    """The chair asks members for their own experience in every nth round; 0 for never."""
    search_first: bool = False
    """Whether every speaker searches in round 1."""
    search_every: Annotated[int, Field(ge=0)] = 0
    """The chair searches again after every n rounds; 0 for never."""
    unsourced_figures: Literal["remove", "mark"] = "remove"
    """An unused setting, accepted from older presets and logs. An unsourced figure is always marked."""
    waits: bool = False
    """Whether a person chairs the debate, which then waits for them whenever its rounds are done."""
    members_argue: bool = False
    """Members hold both sides and the chair alone is an agent. The sides' personas never speak."""

    @model_validator(mode="after")
    def _members_have_sides_and_a_chair(self) -> Self:
        roles = sorted(speaker.role for speaker in self.speakers)
        if self.members_argue and (roles != ["against", "chair", "for"] or self.judge or self.waits):
            raise ValueError("members_argue needs a chair and one speaker for each side, and no judge")
        return self

    @model_validator(mode="after")
    def _judge_has_a_rubric(self) -> Self:
        if self.judge and not self.rubric:
            raise ValueError("a preset with a judge needs a rubric")
        return self

    @model_validator(mode="after")
    def _cast_can_be_told_apart(self) -> Self:
        for field in ("id", "name"):
            values = [getattr(persona, field).casefold() for persona in self.cast]
            if twice := next((value for value in values if values.count(value) > 1), None):
                raise ValueError(f"two of the cast have the {field} {twice!r}")
        return self

    @property
    def has_sides(self) -> bool:
        return any(speaker.role in ("for", "against") for speaker in self.speakers)

    @property
    def cast(self) -> tuple[Persona, ...]:
        return (*self.speakers, self.judge) if self.judge else self.speakers

    def for_academic_question(self) -> Self:
        focus = tuple(each.model_copy(update=dict(each.academic or ())) for each in self.focus)
        if self.rubric is None:
            return self.model_copy(update={"focus": focus})
        criteria = tuple(each.model_copy(update=dict(each.academic or ())) for each in self.rubric.criteria)
        return self.model_copy(
            update={"focus": focus, "rubric": self.rubric.model_copy(update={"criteria": criteria})}
        )

    def persona(self, persona_id: str) -> Persona:
        return next(persona for persona in self.cast if persona.id == persona_id)

    def focus_of(self, round_number: int) -> Focus:
        return self.focus[(round_number - 1) % len(self.focus)]
