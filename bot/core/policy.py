"""What the operator and a server's organisers allow."""

from typing import Annotated, Self

from pydantic import Field

from bot.core.frozen import Frozen
from bot.core.language import Language

Count = Annotated[int, Field(ge=0)] | None
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)] | None


class Caps(Frozen):
    """None is no limit. Days are UTC days; `day_…` covers every server and the terminal together."""

    member_debates: Count = None
    server_debates: Count = None
    debate_calls: Count = None
    debate_cost: Dollars = None
    server_day_calls: Count = None
    server_day_cost: Dollars = None
    day_calls: Count = None
    day_cost: Dollars = None

    def within(self, outer: Self) -> Self:
        """The lower of the two, cap by cap."""
        lower = {
            name: min((cap for cap in (own, getattr(outer, name)) if cap is not None), default=None)
            for name, own in self
        }
        return self.model_copy(update=lower)


DEFAULT_CAPS = Caps(
    member_debates=2,
    server_debates=5,
    debate_calls=300,
    debate_cost=0.5,
    server_day_calls=1000,
    server_day_cost=2.0,
    day_calls=5000,
    day_cost=5.0,
)


class ServerSettings(Frozen):
    channels: tuple[str, ...] = ()
    """Empty allows every channel."""
    roles: tuple[str, ...] = ()
    """Empty allows every member."""
    language: Language | None = None
    pace: Annotated[float, Field(ge=0, le=600)] | None = None
    preset: str = ""
    caps: Caps = Caps()
