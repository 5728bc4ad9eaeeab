"""What the engine is built from."""

from dataclasses import dataclass

from bot.engine.caller import Caller
from bot.engine.debates import Defaults
from bot.engine.policies import Policies
from bot.engine.ports import Clock, Presets, Reader
from bot.engine.store_port import Store


@dataclass(frozen=True, slots=True)
class Parts:
    store: Store
    policies: Policies
    presets: Presets
    reader: Reader
    speaker: Caller
    judge: Caller
    clock: Clock
    defaults: Defaults
