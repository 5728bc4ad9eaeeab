"""A debate on the endpoint: each preset is a model, and the chat's user is in the chair."""

import re
import unicodedata
from functools import partial

from bot.chat_api.chair import Chair, chair
from bot.core.controls import MAX_TOPIC
from bot.core.events import Contributed, Event, Opening, Resumed
from bot.core.language import Language, shorten
from bot.core.state import State
from bot.engine.discussions import Actor
from bot.engine.service import Service
from bot.features.debate.events import Opened, Ordered
from bot.features.debate.service import Debates
from bot.features.debate.state import DebateState

_ALIASES = {"ai-debate": "roundtable"}
_THINKING = re.compile(r"/thinking|(?:show|reveal) thinking\.?|思考を表示。?")
_STOP = "/stop"
# It needs people on both sides, and a chat has one.
_MEMBERS = "members"


class DebateChair(Chair):
    worded_events = (Contributed, Ordered)

    @classmethod
    async def models(cls, service: Service) -> dict[str, str]:
        return _ALIASES | {name: name for name in await service.preset_names() if name != _MEMBERS}

    @classmethod
    async def plan(cls, service: Service, model: str, message: str, language: Language) -> Opening:
        topic = shorten(message, MAX_TOPIC)
        opened = await service.of(Debates).plan("", chair(language), topic, preset=model, language=language)
        # A chat moves only when its user writes, so whatever the preset, the user is in the chair.
        return opened.model_copy(update={"preset": opened.preset.model_copy(update={"waits": True})})

    @classmethod
    def model_of(cls, opened: Opening) -> str:
        return opened.preset.name if isinstance(opened, Opened) else ""

    async def _keep_overflow(self, first: str, is_alone: bool) -> None:
        if len(" ".join(first.split())) > MAX_TOPIC:
            await self._add_reference("endpoint.whole_message", first)
            if is_alone:
                await self._submit(lambda _: self._line(first).model_copy(update={"from_chair": True}))

    async def _obey(self, line: str, is_new: bool) -> None:
        state = await self._service.state(self._id)
        command = unicodedata.normalize("NFKC", line[:40]).casefold()
        if command == _STOP and not is_new:
            await self._service.discussions.stop(self._id, Actor(self._member, manages=True))
            return
        if _THINKING.fullmatch(command):
            assert isinstance(state, DebateState)
            if state.rounds_begun + 1 not in state.thinking_rounds:
                await self._service.of(Debates).reveal_thinking(self._id, self._member)
            line = "."
        record = await self._submit(partial(self._first_input if is_new else self._meaning, line))
        if record and isinstance(record.event, Contributed) and (state.paused or state.ended):
            await self._service.discussions.resume(self._id, Actor(self._member, manages=True))

    def _first_input(self, text: str, state: State) -> Event | None:
        """The event for a chat's first input. The opening rounds count towards those that it asks for."""
        event = self._meaning(text, state)
        if not isinstance(event, Resumed):
            return event
        assert isinstance(state, DebateState)
        asked = event.rounds - state.rounds
        return event.model_copy(update={"rounds": asked}) if asked > state.rounds else None


CHAIR = DebateChair
