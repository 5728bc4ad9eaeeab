"""A debate in the terminal: starting it, and its own commands."""

import re
import unicodedata
from dataclasses import dataclass

from bot.cli.launch import Context, print_stderr
from bot.cli.terminal import open_terminal
from bot.core.cast import Level
from bot.core.causes import Cause
from bot.core.discussion import Header, Place
from bot.core.errors import MoothallError, SetupError
from bot.core.feature import format_of, next_step
from bot.core.language import Language
from bot.core.state import State
from bot.engine.service import Service
from bot.features.debate.controls import check_rounds
from bot.features.debate.events import SIDES, Opened, Side, SideTaken
from bot.features.debate.practice import opening_side
from bot.features.debate.service import Debates, Participation, as_debate
from bot.features.debate.state import DebateState
from bot.features.debate.views.members import feedback_post
from bot.terminal.keyboard import is_interactive
from bot.terminal.output import TerminalOutput
from bot.terminal.repl import FRONT, Repl, operator, read_source
from bot.views.strings import say

_DONE = Cause(key="recap.rounds_done")
_SIDES: dict[str, Side | None] = {
    "for": "for",
    "賛成": "for",
    "against": "against",
    "反対": "against",
    "leave": None,
}
_PRACTICE = re.compile(rf"({'|'.join(_SIDES)})(?:\s+(\d{{1,5}}))?")


class DebateRepl(Repl):
    saved_hint = "terminal.add_rounds"

    def __init__(self, service: Service, output: TerminalOutput, discussion: str, language: Language) -> None:
        super().__init__(service, output, discussion, language)
        debates, member = service.of(Debates), self._actor.member
        self._commands |= {
            "/thinking": lambda _: debates.reveal_thinking(discussion, member),
            "/order": lambda text: debates.order(discussion, self._actor, text),
            "/practice": self._practise,
            "/pass": lambda _: service.of(Participation).end_turn(discussion, self._actor),
            "/feedback": self._feedback,
        }

    def check_rounds(self, rounds: int) -> None:
        check_rounds(rounds)

    async def take_up(self, state: State, header: Header, rounds: int | None) -> bool:
        """Resumes a saved debate. One that ended after its last round goes on only if asked for more."""
        if rounds is not None or state.paused or not (state.ended and state.rested):
            return await super().take_up(state, header, rounds)
        if next_step(state) is None and header.delivered == header.last_seq:
            print_stderr(say(state.language, self.saved_hint, id=self._id))
            return False
        async with self._service.held(self._id):
            return True

    async def _finish(self) -> None:
        """Ends a resting debate, as nobody is there to ask for more, unless a person chairs it."""
        state = await self._service.state(self._id)
        if isinstance(state, DebateState) and state.status == "resting" and not state.preset.waits:
            await self._service.discussions.submit(self._id, lambda s: format_of(s).end(s, None, _DONE))
            await self._until_done(stay=False)

    async def _practise(self, argument: str) -> None:
        if not self._is_present:
            raise MoothallError("practice.needs_terminal")
        words = _PRACTICE.fullmatch(unicodedata.normalize("NFKC", argument).strip().lower())
        if words is None:
            raise MoothallError("practice.usage")
        minutes = int(words[2]) if words[2] else None
        await self._service.of(Participation).take_side(self._id, self._actor, _SIDES[words[1]], minutes)

    async def _feedback(self, _: str) -> None:
        state, header = (
            await self._service.state(self._id),
            await self._service.header(self._id),
        )
        assert header
        feedback = await self._service.of(Participation).feedback(header, state, self._actor.member)
        self._output.answer(feedback_post(as_debate(state), feedback))


REPL = DebateRepl


@dataclass(frozen=True, slots=True)
class Request:
    topic: str
    rounds: int | None = None
    preset: str | None = None
    sources: tuple[str, ...] = ()
    language: Language | None = None
    readings_only: bool = False
    research: str | None = None
    practice: str | None = None
    level: Level = "general"
    course: str = ""


async def hold_debate(context: Context, request: Request, as_json: bool) -> int:
    async with open_terminal(context, as_json) as terminal:
        service = terminal.service
        opened = await service.of(Debates).plan(
            "",
            operator(context.language).member,
            request.topic,
            rounds=request.rounds,
            preset=request.preset,
            language=request.language,
            locale=context.language,
            readings_only=request.readings_only,
            level=request.level,
        )
        inputs = [_side_to_practise(opened, request.practice)] if request.practice else []
        references = [await read_source(service, source, context.language) for source in request.sources]
        if request.research:
            references += await service.findings(request.research.strip().lower())
        place = Place(FRONT, channel=request.course)
        if request.course and not await service.readings(place, ""):
            context.report("questions.no_course")
        await terminal.prepare_models(opened.preset.speakers)
        discussion = await service.discussions.start(opened, place, references, inputs=inputs)
        return await terminal.follow(discussion)


def _side_to_practise(opened: Opened, side: str) -> SideTaken:
    if not is_interactive():
        raise SetupError("practice.needs_terminal")
    return opening_side(opened, next((each for each in SIDES if each == side.lower()), None), None)
