"""One person at a terminal, following a debate and typing into it."""

import asyncio
import re
import unicodedata
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from bot.core.document import Document
from bot.core.errors import MoothallError
from bot.core.events import Cause, Contributed, Member
from bot.core.events.participation import Side
from bot.core.language import Language
from bot.engine.discussions import Actor
from bot.engine.ports import Reader
from bot.engine.service import Service
from bot.engine.tasks import cancel_and_wait
from bot.formats.rounds.state import DebateState
from bot.formats.rules import format_of
from bot.terminal.keyboard import QUIT
from bot.terminal.stage import TerminalStage
from bot.views.debate.practice import feedback_post
from bot.views.post import notice
from bot.views.sources import check_post, sources_post
from bot.views.status import status_post
from bot.views.strings import explain, say

FRONT = "terminal"
_DONE = Cause(key="recap.rounds_done")
_SIDES: dict[str, Side | None] = {
    "for": "for",
    "賛成": "for",
    "against": "against",
    "反対": "against",
    "leave": None,
}
_PRACTICE = re.compile(rf"({'|'.join(_SIDES)})(?:\s+(\d{{1,5}}))?")


def operator(language: Language) -> Actor:
    return Actor(Member(id=FRONT, name=say(language, "terminal.you")), manages=True)


async def read_source(reader: Reader, source: str) -> Document:
    """The person at the terminal, unlike a member, may name a file."""
    if "://" in source:
        return await reader.read_url(source)
    return await reader.read_file(Path(source))


class Sitting:
    def __init__(self, service: Service, stage: TerminalStage, discussion: str, language: Language) -> None:
        self._service = service
        self._stage = stage
        self._id = discussion
        self._language = language
        self._actor = operator(language)
        self._busy = asyncio.Lock()
        self._is_present = False
        self._commands: dict[str, Callable[[str], Awaitable[object]]] = {
            "/continue": self._continue,
            "/pause": lambda _: service.discussions.pause(discussion, self._actor),
            "/stop": lambda _: service.discussions.stop(discussion, self._actor),
            "/thinking": lambda _: service.debates.reveal_thinking(discussion, self._actor.member),
            "/order": lambda text: service.debates.order(discussion, self._actor, text),
            "/practice": self._practise,
            "/pass": lambda _: service.participation.end_turn(discussion, self._actor.member),
            "/feedback": self._feedback,
            "/sources": self._sources,
            "/check": self._check,
            "/status": self._status,
            "/url": self._add_reference,
            "/help": self._help,
        }

    async def attend(self, lines: AsyncGenerator[str, None], stay: bool) -> None:
        """With `stay`, until the person leaves or ends it. Otherwise until there is nothing left to do."""
        self._is_present = stay
        listening = asyncio.create_task(self._listen(lines))
        finishing = asyncio.create_task(self._until_done(stay))
        try:
            await asyncio.wait([listening, finishing], return_when=asyncio.FIRST_COMPLETED)
            if not listening.done() or not listening.result():
                await self._until_done(stay=False)
                if not stay:
                    await self._finish()
        finally:
            await cancel_and_wait(listening, finishing)
            await lines.aclose()
            await self._pause_if_running()

    async def _listen(self, lines: AsyncGenerator[str, None]) -> bool:
        """Whether the person asked to leave."""
        async for line in lines:
            word, *argument = line.strip().split(maxsplit=1) or [""]
            # A Japanese input method gives full-width letters.
            command = unicodedata.normalize("NFKC", word).lower()
            if command == QUIT:
                return True
            try:
                async with self._busy:
                    if command.startswith("/"):
                        await self._obey(command, "".join(argument))
                    elif command:
                        await self._service.discussions.contribute(
                            self._id, Contributed(author=self._actor.member, text=line)
                        )
            except MoothallError as error:
                self._stage.warn(explain(self._language, error), "red")
            if command == "/stop":
                return False
        return False

    async def _until_done(self, stay: bool) -> None:
        if stay:
            await self._stage.failed.wait()
        while self._id in self._service.sessions or self._busy.locked():
            await self._service.sessions.until_quiet(self._id)
            async with self._busy:
                pass
            await asyncio.sleep(0)  # A piped line that was waiting for the lock takes it now.

    async def _finish(self) -> None:
        """Nobody is there to ask for more rounds. A debate that a person chairs waits for them, though."""
        state = await self._service.state(self._id)
        if isinstance(state, DebateState) and state.status == "resting" and not state.preset.waits:
            await self._service.discussions.submit(self._id, lambda s: format_of(s).end(s, None, _DONE))
            await self._until_done(stay=False)

    async def _pause_if_running(self) -> None:
        with suppress(MoothallError):
            if (
                self._id in self._service.sessions
                and (await self._service.state(self._id)).status == "running"
            ):
                await self._service.discussions.pause(self._id, self._actor)

    async def _obey(self, command: str, argument: str) -> None:
        if command not in self._commands:
            raise MoothallError("terminal.unknown_command", command=command[:40])
        await self._commands[command](argument)

    async def _continue(self, argument: str) -> None:
        if argument and not (argument.isdecimal() and len(argument) < 6):
            raise MoothallError("terminal.needs_number", command="/continue")
        await self._service.discussions.resume(self._id, self._actor, int(argument) if argument else None)

    async def _practise(self, argument: str) -> None:
        if not self._is_present:
            raise MoothallError("practice.needs_terminal")
        words = _PRACTICE.fullmatch(unicodedata.normalize("NFKC", argument).strip().lower())
        if words is None:
            raise MoothallError("practice.usage")
        minutes = int(words[2]) if words[2] else None
        await self._service.participation.take_side(self._id, self._actor, _SIDES[words[1]], minutes)

    async def _feedback(self, _: str) -> None:
        state, header = (
            await self._service.state(self._id),
            await self._service.store.catalogue.header(self._id),
        )
        assert header
        feedback = await self._service.participation.feedback(header, state, self._actor.member)
        self._stage.answer(feedback_post(self._language, feedback))

    async def _status(self, _: str) -> None:
        state, standing = await self._service.state(self._id), await self._service.standing(self._id)
        self._stage.answer(status_post(self._language, state, standing))

    async def _sources(self, _: str) -> None:
        self._stage.answer(sources_post(self._language, await self._service.state(self._id)))

    async def _check(self, quote: str) -> None:
        state = await self._service.state(self._id)
        self._stage.answer(
            check_post(self._language, state.sources, await self._service.check_quote(state, quote))
        )

    async def _add_reference(self, source: str) -> None:
        if not source:
            raise MoothallError("terminal.needs_source", command="/url")
        document = await read_source(self._service.parts.reader, source.strip("\"'"))
        await self._service.discussions.add_reference(self._id, self._actor.member, document)

    async def _help(self, _: str) -> None:
        self._stage.answer(notice(say(self._language, "terminal.help")))
