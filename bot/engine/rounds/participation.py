"""Members vote, take sides and ask for feedback."""

from contextlib import suppress
from dataclasses import replace
from hashlib import sha256

from bot.core.discussion import Header, message_links
from bot.core.errors import CapError, Fault, ModelError, MoothallError
from bot.core.events import Event, Member
from bot.core.events.participation import Ballot, Side, Stance
from bot.core.model import ModelRequest
from bot.core.state import State
from bot.engine.caller import Account, Caller
from bot.engine.discussions import Actor, Discussions
from bot.engine.parts import Parts
from bot.engine.rounds.debates import as_debate
from bot.engine.rounds.material import Material
from bot.engine.rounds.summariser import secretary
from bot.engine.sessions import Sessions
from bot.evidence.library import Library
from bot.formats.rounds import feedback, practice
from bot.formats.rounds.feedback import Feedback
from bot.formats.rounds.state import DebateState

_REPLIES_KEPT = 200
_WOULD_RECUR = (Fault.EMPTY, Fault.BLOCKED, Fault.TOO_LONG)


class Participation:
    def __init__(self, sessions: Sessions, discussions: Discussions, parts: Parts) -> None:
        self._sessions = sessions
        self._discussions = discussions
        self._parts = parts
        self._replies: dict[bytes, str] = {}
        self._coaching: set[str] = set()

    async def vote(self, discussion: str, by: Member, ballot: Ballot, stance: Stance) -> bool:
        """Whether the member has a first vote, without which a second one is not counted."""

        def decide(state: State) -> Event | None:
            debate = as_debate(state)
            if debate.ended and (debate.closing.recap or not debate.ended.wrap_up):
                raise MoothallError("votes.closed")
            return debate.ballots.vote(by, ballot, stance)

        async with self._sessions.open(discussion) as session:
            await session.submit(decide)
            return as_debate(session.state).ballots.has_voted(by, "first")

    async def take_side(self, discussion: str, actor: Actor, side: Side | None, minutes: int | None) -> bool:
        """Whether a turn is on its way. For someone in control, a debate at rest goes on."""
        async with self._sessions.open(discussion) as session:
            await session.submit(lambda s: practice.take_side(as_debate(s), actor.member, side, minutes))
            if side and session.state.status == "resting" and actor.controls(session.log.header.starter):
                await self._discussions.resume(discussion, actor)
            state = as_debate(session.state)
            return side is not None and state.status == "running" and practice.has_turn_left(state, side)

    async def end_turn(self, discussion: str, by: Member, round_number: int | None = None) -> None:
        await self._discussions.submit(
            discussion, lambda s: practice.end_turn(as_debate(s), by, round_number)
        )

    async def feedback(self, header: Header, state: State, member: Member) -> Feedback:
        """It is never stored. A small model cannot judge, so with one, or with none, rules choose."""
        debate = as_debate(state)
        exchange, caller = feedback.exchange_of(debate, member), secretary(self._parts.models, debate)
        account, library, reply = Account(header.id, header.place.server), Library(), ""
        with suppress(ModelError, CapError):
            if debate.framed and not (info := await caller.prepare()).small:
                library, sources = await Material().for_review(debate, caller, account)
                request = feedback.feedback_request(debate, exchange, info.context_tokens, sources)
                reply = await self._ask(caller, account, member, request)
        return await self._linked(header, debate, feedback.read_feedback(debate, library, exchange, reply))

    async def _ask(self, caller: Caller, account: Account, member: Member, request: ModelRequest) -> str:
        """Asking again with nothing new said costs nothing, so nobody can use up a debate's budget so."""
        key = sha256(f"{account.discussion}{request.user}".encode(errors="replace")).digest()
        if key in self._replies:
            return self._replies[key]
        if member.id in self._coaching:
            raise MoothallError("feedback.on_its_way")
        self._coaching.add(member.id)
        try:
            reply = self._replies[key] = (await caller.call(account, "feedback", request)).text
        except ModelError as error:
            if error.fault not in _WOULD_RECUR:
                raise
            reply = self._replies[key] = ""
        finally:
            self._coaching.discard(member.id)
        if len(self._replies) > _REPLIES_KEPT:
            del self._replies[next(iter(self._replies))]
        return reply

    async def _linked(self, header: Header, state: DebateState, given: Feedback) -> Feedback:
        if given.objection is None:
            return given
        if point := state.contributions.get(given.objection.seq):
            return replace(given, link=point.link)
        links = message_links(header.place, await self._parts.store.log.receipts(header.id))
        return replace(given, link=links.get(given.objection.seq, ""))
