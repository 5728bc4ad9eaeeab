"""The `research` model: a chat's first message is the task, and later ones follow up."""

import re
from collections.abc import Sequence
from contextlib import suppress

from bot.core.errors import MoothallError
from bot.core.events.research import Answered, TaskOpened
from bot.core.language import Language
from bot.core.personas import fold
from bot.engine.discussions import Actor
from bot.engine.research.own_tools import text_of_file
from bot.engine.service import Service
from bot.formats.controls import MAX_CONTRIBUTION
from bot.server.chair import Chair, chair
from bot.server.markdown import paragraphs
from bot.server.reply import Reply
from bot.server.request import Message
from bot.views.post import Line
from bot.views.strings import say

RESEARCH = "research"
_GO_ON = (".", "。", "continue", "続けて")
_LONGEST_FILE = 50_000


async def plan_task(service: Service, messages: Sequence[Message], language: Language) -> TaskOpened:
    """Without MCP tools: a chat's user need not be the operator, and cannot be asked for approval."""
    task = next(message.text for message in messages if message.role == "user")
    return await service.research.plan("", chair(language), task[:MAX_CONTRIBUTION], language=language)


class TaskChair(Chair):
    async def open(self, messages: Sequence[Message], attached: str) -> None:
        task = next(message for message in messages if message.role == "user")
        if len(task.text) > MAX_CONTRIBUTION:
            await self._refer("endpoint.whole_message", task.text)
        await self._hear(messages[1:] if messages[0] is task else messages, attached, is_new=True)

    async def _obey(self, line: str, is_new: bool) -> None:
        state, goes_on = await self._service.state(self._id), fold(line) in _GO_ON
        if not goes_on:
            await self._submit(lambda now: self._meaning(line, now))
        if state.paused or state.ended or (goes_on and not is_new):
            await self._service.discussions.resume(self._id, Actor(self._member, manages=True))


async def show_files(service: Service, task: str, reply: Reply) -> None:
    """A chat completion cannot carry attachments."""
    events = (record.event for record in (await service.state(task)).records[reply.after :])
    names = dict.fromkeys(file.name for e in events if isinstance(e, Answered) for file in e.files)
    for name in names:
        text = None
        with suppress(MoothallError):
            content = await service.parts.workshop.folders.read(task, name)
            text = await text_of_file(service.parts.reader, "", content)
        if text is None or len(text) > _LONGEST_FILE:
            reply.note(say(reply.language, "research.not_shown", name=name, id=task))
        else:
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            reply.write(f"{paragraphs([Line(name, 'note')])}{fence}\n{text.rstrip()}\n{fence}\n\n")
