"""The `research` model: a chat's first message is the task, and later ones follow up."""

import re
from contextlib import suppress

from bot.chat_api.chair import Chair, chair
from bot.chat_api.markdown import paragraphs
from bot.core.controls import MAX_CONTRIBUTION
from bot.core.errors import MoothallError
from bot.core.events import Opening
from bot.core.language import Language
from bot.engine.service import Service
from bot.features.research.events import Answered
from bot.features.research.service import Research
from bot.views.post import Line
from bot.views.strings import say

_LONGEST_FILE = 50_000


class ResearchChair(Chair):
    @classmethod
    async def models(cls, service: Service) -> dict[str, str]:
        return {"research": "research"}

    @classmethod
    async def plan(cls, service: Service, model: str, message: str, language: Language) -> Opening:
        """Plans a task without MCP tools, since a chat's user may not be the operator and cannot approve."""
        return await service.of(Research).plan(
            "", chair(language), message[:MAX_CONTRIBUTION], language=language
        )

    async def finish(self) -> None:
        """Writes out the answer's files, since a chat completion cannot carry attachments."""
        reply = self._reply
        events = (record.event for record in (await self._service.state(self._id)).records[reply.after :])
        for name in dict.fromkeys(file.name for e in events if isinstance(e, Answered) for file in e.files):
            text = None
            with suppress(MoothallError):
                text = await self._service.of(Research).file_text(self._id, name)
            if text is None or len(text) > _LONGEST_FILE:
                reply.note(say(reply.language, "research.not_shown", name=name, id=self._id))
            else:
                fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
                reply.write(f"{paragraphs([Line(name, 'note')])}{fence}\n{text.rstrip()}\n{fence}\n\n")


CHAIR = ResearchChair
