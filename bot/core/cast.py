"""Who takes part in a debate and by what rules. A debate keeps its own copy, in one language."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from bot.core.frozen import Frozen

MAX_ROUNDS = 30
Role = Literal["for", "against", "chair", "judge"]
Text = Annotated[str, Field(min_length=1)]


class Persona(Frozen):
    id: Text
    name: Annotated[str, Field(min_length=1, max_length=70)]
    role: Role
    emoji: str = ""
    colour: Annotated[str, Field(pattern=r"^#[0-9A-Fa-f]{6}$")]
    avatar: str = ""
    """A file in `personas/avatars`."""
    character: Text
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None


class Focus(Frozen):
    id: Text
    title: Text
    instruction: Text


class Criterion(Frozen):
    id: Text
    name: Text
    levels: Annotated[tuple[Text, ...], Field(min_length=5, max_length=5)]
    """What earns 1, 2, 3, 4 and 5."""


class Rubric(Frozen):
    criteria: Annotated[tuple[Criterion, ...], Field(min_length=1)]
    good_total: int

    @property
    def best_total(self) -> int:
        return sum(len(criterion.levels) for criterion in self.criteria)


class Preset(Frozen):
    name: Text
    speakers: Annotated[tuple[Persona, ...], Field(min_length=1)]
    judge: Persona | None = None
    rubric: Rubric | None = None
    rounds: Annotated[int, Field(ge=1, le=MAX_ROUNDS)] = 3
    focus: Annotated[tuple[Focus, ...], Field(min_length=1)]
    rules: tuple[Text, ...] = ()
    max_length: Annotated[int, Field(ge=20)]
    """Words in English, characters in Japanese."""
    blind_openings: bool = False
    evaluate_every: Annotated[int, Field(ge=1)] = 3
    invite_every: Annotated[int, Field(ge=0)] = 0
    """The chair asks members for their own experience in every nth round; 0 for never."""

    @model_validator(mode="after")
    def _judge_has_a_rubric(self) -> Self:
        if self.judge and not self.rubric:
            raise ValueError("a preset with a judge needs a rubric")
        return self

    @property
    def cast(self) -> tuple[Persona, ...]:
        return (*self.speakers, self.judge) if self.judge else self.speakers

    def persona(self, persona_id: str) -> Persona:
        return next(persona for persona in self.cast if persona.id == persona_id)

    def focus_of(self, round_number: int) -> Focus:
        return self.focus[(round_number - 1) % len(self.focus)]
