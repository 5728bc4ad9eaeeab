"""Reads the commands and contributions that a person types while a discussion runs."""

import asyncio
import unicodedata
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from bot.core.causes import Cause
from bot.core.discussion import Header
from bot.core.errors import MoothallError
from bot.core.events import Contributed, Member
from bot.core.language import Language
from bot.core.sources import Document
from bot.core.state import State
from bot.engine.discussions import Actor
from bot.engine.ports import Reader
from bot.engine.service import Service
from bot.engine.tasks import cancel_and_wait
from bot.terminal.keyboard import QUIT
from bot.terminal.output import TerminalOutput
from bot.terminal.screen import pages_bar
from bot.views.post import notice
from bot.views.sources import check_post, sources_post
from bot.views.status import status_post
from bot.views.strings import explain, say

FRONT = "terminal"


def operator(language: Language) -> Actor:
    """The person at the terminal, who may manage any discussion."""
    return Actor(Member(id=FRONT, name=say(language, "terminal.you")), manages=True)


async def read_source(reader: Reader | Service, source: str, language: Language) -> Document:
    """Read a URL or a local file. The person at the terminal, unlike a member, may name a file."""
    with pages_bar(language) as show:
        return await (
            reader.read_url(source, show) if "://" in source else reader.read_file(Path(source), show)
        )


class Repl:
    """The commands that every format has. A format's `terminal` module may name a subclass as `REPL`."""

    saved_hint = "terminal.saved"
    """The string that says how to come back to a discussion at rest."""

    def __init__(self, service: Service, output: TerminalOutput, discussion: str, language: Language) -> None:
        self._service = service
        self._output = output
        self._id = discussion
        self._language = language
        self._actor = operator(language)
        self._busy = asyncio.Lock()
        self._is_present = False
        self._commands: dict[str, Callable[[str], Awaitable[object]]] = {
            "/continue": self._continue,
            "/pause": lambda _: service.discussions.pause(discussion, self._actor),
            "/stop": lambda _: service.discussions.stop(discussion, self._actor),
            "/sources": self._sources,
            "/check": self._check,
            "/status": self._status,
            "/url": self._add_reference,
            "/help": self._help,
        }

    def check_rounds(self, rounds: int) -> None:
        """Refuse a bad `resume --rounds`, before a model is loaded."""

    async def take_up(self, state: State, header: Header, rounds: int | None) -> bool:
        """Sets a stored discussion going again. False if there is nothing to follow."""
        if rounds is not None or state.paused or state.ended:
            await self._service.discussions.resume(self._id, self._actor, rounds)
        else:
            async with self._service.held(self._id):
                pass
        return True

    def shortfall(self, state: State) -> Cause | None:
        """Why a script should take the outcome for a failure, though nothing paused it."""
        return None

    async def follow(self, lines: AsyncGenerator[str, None], stay: bool) -> None:
        """Handle lines until nothing is left to do, or with `stay`, until the person leaves or ends it."""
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
        """Handle each line, and return whether the person asked to leave."""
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
                self._output.warn(explain(self._language, error), "red")
            if command == "/stop":
                return False
        return False

    async def _until_done(self, stay: bool) -> None:
        if stay:
            await self._output.failed.wait()
        while self._service.is_live(self._id) or self._busy.locked():
            await self._service.until_quiet(self._id)
            async with self._busy:
                pass
            await asyncio.sleep(0)  # A piped line that was waiting for the lock takes it now.

    async def _finish(self) -> None:
        """Called when the discussion has nothing left to do, and nobody is there to ask for more."""

    async def _pause_if_running(self) -> None:
        with suppress(MoothallError):
            if self._service.is_live(self._id) and (await self._service.state(self._id)).status == "running":
                await self._service.discussions.pause(self._id, self._actor)

    async def _obey(self, command: str, argument: str) -> None:
        if command not in self._commands:
            raise MoothallError("terminal.unknown_command", command=command[:40])
        await self._commands[command](argument)

    async def _continue(self, argument: str) -> None:
        if argument and not (argument.isdecimal() and len(argument) < 6):
            raise MoothallError("terminal.needs_number", command="/continue")
        await self._service.discussions.resume(self._id, self._actor, int(argument) if argument else None)

    async def _status(self, _: str) -> None:
        state, standing = await self._service.state(self._id), await self._service.standing(self._id)
        self._output.answer(status_post(self._language, state, standing))

    async def _sources(self, _: str) -> None:
        self._output.answer(sources_post(self._language, await self._service.state(self._id)))

    async def _check(self, quote: str) -> None:
        state = await self._service.state(self._id)
        self._output.answer(
            check_post(self._language, state.sources, await self._service.check_quote(state, quote))
        )

    async def _add_reference(self, source: str) -> None:
        if not source:
            raise MoothallError("terminal.needs_source", command="/url")
        document = await read_source(self._service, source.strip("\"'"), self._language)
        await self._service.discussions.add_reference(self._id, self._actor.member, document)

    async def _help(self, _: str) -> None:
        self._output.answer(notice(say(self._language, "terminal.help")))
