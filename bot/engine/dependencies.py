"""What the engine is built from."""

from dataclasses import dataclass
from typing import TypeVar

from bot.core.diagram import Painter
from bot.core.language import Language
from bot.engine.caller import Caller, Models
from bot.engine.policies import Policies
from bot.engine.ports import Clock, Feeds, Presets, Reader, Search
from bot.engine.store_port import Store

T = TypeVar("T")


class Resources:
    """What features have opened for themselves."""

    def __init__(self, *opened: object) -> None:
        self._opened = opened

    def of(self, kind: type[T]) -> T:
        [found] = (each for each in self._opened if isinstance(each, kind))
        return found


@dataclass(frozen=True, slots=True)
class Defaults:
    history_depth: int = 6
    language: Language | None = None
    grounding: bool = False


@dataclass(frozen=True, slots=True)
class Dependencies:
    store: Store
    policies: Policies
    presets: Presets
    reader: Reader
    search: Search
    models: Models
    clock: Clock
    defaults: Defaults
    resources: Resources
    feeds: Feeds
    painter: Painter

    @property
    def speaker(self) -> Caller:
        """The model of every persona that names none."""
        return self.models.caller()

    @property
    def judge(self) -> Caller:
        return self.models.judge()
