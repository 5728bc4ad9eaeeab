"""One person at a terminal, steering an inquiry by commands in place of buttons."""

import asyncio
import re
import unicodedata
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from functools import partial
from pathlib import Path

from bot.cli.launch import FAILURE, Context, print_stderr
from bot.cli.terminal import open_terminal
from bot.core.discussion import Place
from bot.core.errors import MoothallError, SetupError
from bot.core.language import Language
from bot.core.sources import Document
from bot.engine.service import Service
from bot.features.debate.controls import check_rounds
from bot.features.debate.events import Opened
from bot.features.inquiry.exports import diagram
from bot.features.inquiry.rules import as_inquiry, find_node
from bot.features.inquiry.service import Inquiries
from bot.features.inquiry.state import InquiryState
from bot.features.inquiry.views import heading
from bot.terminal.keyboard import is_interactive
from bot.terminal.output import TerminalOutput
from bot.terminal.repl import FRONT, Repl, operator, read_source
from bot.views.post import Line, Post, notice
from bot.views.posts import cause_text
from bot.views.strings import say

_NUMBERED = re.compile(r"[#＃]?(\d{1,7})(?:\s+(.*))?", re.DOTALL)
_PIPE_SECONDS = 2
_TASKS = {"/more": "points", "/questions": "questions", "/yes": "yes", "/no": "no", "/papers": "papers"}


class InquiryRepl(Repl):
    def __init__(self, service: Service, output: TerminalOutput, discussion: str, language: Language) -> None:
        super().__init__(service, output, discussion, language)
        self._inquiries, self._member = service.of(Inquiries), self._actor.member
        self._is_scripted = True
        self._input_read = asyncio.Event()
        self._commands |= {command: partial(self._ask, action) for command, action in _TASKS.items()}
        self._commands |= {
            "/feedback": partial(self._ask, "feedback"),
            "/news": lambda _: self._inquiries.ask(discussion, self._member, "news"),
            "/pick": self._pick,
            "/topic": partial(self._inquiries.note, discussion, self._member, 0),
            "/note": self._note,
            "/say": self._say,
            "/debate": self._debate,
            "/tree": self._tree,
            "/map": self._map,
        }

    def check_rounds(self, rounds: int) -> None:
        check_rounds(rounds)

    async def follow(self, lines: AsyncGenerator[str, None], stay: bool) -> None:
        self._is_scripted = not stay
        if stay:
            self._output.warn(say(self._language, "inquiry.terminal_how") + "\n", "dim")
        await super().follow(_as_commands(lines), stay)

    async def _listen(self, lines: AsyncGenerator[str, None]) -> bool:
        try:
            return await super()._listen(lines)
        finally:
            self._input_read.set()

    async def _until_done(self, stay: bool) -> None:
        # A resumed inquiry is at rest from the start, before a piped command can have been read.
        with suppress(TimeoutError):
            async with asyncio.timeout(_PIPE_SECONDS):
                await self._input_read.wait()
        self._input_read.set()
        await super()._until_done(stay)

    async def _obey(self, command: str, argument: str) -> None:
        if self._is_scripted:
            # Piped lines name nodes that are still being written.
            await self._service.until_quiet(self._id)
        await super()._obey(command, argument)

    async def _state(self) -> InquiryState:
        return as_inquiry(await self._service.state(self._id))

    async def _ask(self, action: str, argument: str) -> None:
        task, is_new = await self._inquiries.ask(self._id, self._member, action, _number(argument))
        if not is_new:
            made = (await self._state()).done.get(task)
            key = "inquiry.already" if made else "inquiry.under_way"
            self._output.answer(notice(say(self._language, key, number=made and made[0])))

    async def _pick(self, argument: str) -> None:
        if not await self._inquiries.pick(self._id, self._member, _number(argument)):
            raise MoothallError("inquiry.already", number=(await self._state()).picked[_number(argument)])

    async def _note(self, argument: str) -> None:
        node, text = _numbered(argument)
        await self._inquiries.note(self._id, self._member, node, text)

    async def _say(self, text: str) -> None:
        """Adds a note to the latest node. Before there is one, the text is the topic."""
        node = max((await self._state()).posts.values(), default=0)
        await self._inquiries.note(self._id, self._member, node, text)

    async def _debate(self, argument: str) -> None:
        async def start(opened: Opened, readings: Sequence[Document]) -> tuple[str, Place]:
            return await self._service.discussions.start(opened, Place(FRONT), readings), Place(FRONT)

        debated, is_new = await self._inquiries.debate(self._id, self._member, _number(argument), start)
        await self._service.until_quiet(debated.debate)
        if not is_new or (await self._service.state(debated.debate)).paused:
            self._output.answer(notice(say(self._language, "terminal.saved", id=debated.debate)))

    async def _tree(self, _: str) -> None:
        state = await self._state()
        lines = (Line(f"{'  ' * n.depth}{heading(state, n)}") for n in state.outline())
        self._output.answer(Post(tuple(lines)))

    async def _map(self, argument: str) -> None:
        state, path = await self._state(), Path(f"moothall-{self._id}.png")
        drawn = diagram(state, find_node(state, _number(argument)).id if argument else 0)
        try:
            await asyncio.to_thread(lambda: path.write_bytes(self._service.paint(drawn)))
        except OSError as error:
            raise MoothallError("terminal.unwritable", cause=error.strerror or "") from None
        self._output.answer(notice(say(self._language, "exports.written", path=path)))

    async def _help(self, _: str) -> None:
        self._output.answer(notice(say(self._language, "inquiry.terminal_help")))


REPL = InquiryRepl


async def _as_commands(lines: AsyncGenerator[str, None]) -> AsyncGenerator[str, None]:
    """A number picks a headline, and other text is a note."""
    async with aclosing(lines):
        async for line in lines:
            typed = unicodedata.normalize("NFKC", line).strip()
            if typed.isdecimal():
                yield f"/pick {typed}"
            elif typed:
                yield line if typed.startswith("/") else f"/say {line.strip()}"


def _number(argument: str) -> int:
    return _numbered(argument)[0]


def _numbered(argument: str) -> tuple[int, str]:
    if not (numbered := _NUMBERED.fullmatch(argument.strip())):
        raise MoothallError("inquiry.needs_number")
    return int(numbered[1]), numbered[2] or ""


async def run_inquiry(
    context: Context,
    topic: str,
    feeds: Sequence[str],
    urls: Sequence[str],
    depth: int | None,
    language: Language | None,
    as_json: bool,
) -> int:
    if topic and feeds:
        raise SetupError("inquiry.topic_or_feed")
    if not all(address.startswith(("http://", "https://")) for address in feeds):
        raise SetupError("inquiry.bad_feed")
    async with open_terminal(context, as_json) as terminal:
        service = terminal.service
        references = [await read_source(service, source, context.language) for source in urls]
        topic = topic or (references[0].title if references and not feeds else "")
        spoken = await service.discussions.language("", topic, language, context.language)
        opened = await service.of(Inquiries).plan("", operator(spoken).member, topic, spoken)
        unattended = depth is not None or not is_interactive()
        opened = opened.model_copy(
            update={"feeds": tuple(feeds), "depth": depth or 1, "unattended": unattended, "in_thread": False}
        )
        await terminal.prepare_models((opened.teacher, opened.reporter, opened.critic))
        discussion = await service.discussions.start(opened, Place(FRONT), references)
        status = await terminal.follow(discussion)
        state = as_inquiry(await service.state(discussion))
    if status or is_interactive():
        return status
    problems = [cause_text(spoken, failure.cause) for failure in state.given_up.values()]
    problems += [] if state.nodes else [say(spoken, "inquiry.nothing_to_explore")]
    for problem in dict.fromkeys(problems):
        print_stderr(problem)
    return FAILURE if problems else 0
