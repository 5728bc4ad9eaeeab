"""What the engine is built from."""

from dataclasses import dataclass

from bot.core.diagram import Painter
from bot.core.language import Language
from bot.engine.caller import Caller
from bot.engine.models import Models
from bot.engine.policies import Policies
from bot.engine.ports import Clock, Feeds, Presets, Reader, Search
from bot.engine.research.ports import Workshop
from bot.engine.store_port import Store


@dataclass(frozen=True, slots=True)
class Defaults:
    history_depth: int = 6
    language: Language | None = None
    grounding: bool = False


@dataclass(frozen=True, slots=True)
class Parts:
    store: Store
    policies: Policies
    presets: Presets
    reader: Reader
    search: Search
    models: Models
    clock: Clock
    defaults: Defaults
    workshop: Workshop
    feeds: Feeds
    painter: Painter

    @property
    def speaker(self) -> Caller:
        """The model of every persona that names none."""
        return self.models.caller()

    @property
    def search_recipients(self) -> tuple[str, ...]:
        return (*self.search.names, *["Google"] * self.defaults.grounding)

    @property
    def judge(self) -> Caller:
        return self.models.judge()
