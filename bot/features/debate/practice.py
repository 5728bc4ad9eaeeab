"""Members argue a side in place of its agent, and the debate waits for their turn."""

from bot.core.cast import Persona
from bot.core.controls import require_open
from bot.core.errors import MoothallError, SetupError
from bot.core.events import Member, Record
from bot.core.steps import Announce
from bot.features.debate.events import MAX_TURN_MINUTES, FloorClosed, FloorGiven, Opened, Side, SideTaken
from bot.features.debate.members import Floor
from bot.features.debate.state import DebateState

DEFAULT_MINUTES = 5
MAX_TEAM = 10
_MISSES_TO_FORFEIT = 2


def take_side(state: DebateState, by: Member, side: Side | None, minutes: int | None) -> SideTaken:
    """The event for a member who takes a side. A `side` of None gives theirs up."""
    require_open(state)
    held = state.teams.side_of(by)
    if side is None:
        if held is None:
            raise MoothallError("practice.no_side_held")
        return SideTaken(author=by, side=None, turn_seconds=0)
    if state.agent_of(side) is None:
        raise SetupError("practice.no_sides")
    team = state.teams[side]
    usual = team.turn_seconds if team.members else 60 * DEFAULT_MINUTES
    seconds = usual if minutes is None else 60 * _check_minutes(minutes)
    if held == side and seconds == usual:
        raise MoothallError("practice.side_held")
    if held != side and len(team.members) >= MAX_TEAM:
        raise MoothallError("practice.team_full", most=MAX_TEAM)
    return SideTaken(author=by, side=side, turn_seconds=seconds)


def opening_side(opened: Opened, side: Side | None, minutes: int | None) -> SideTaken:
    """The event for a starter who takes a side from the first turn on."""
    if side is None:
        raise SetupError("practice.needs_side")
    assert opened.author
    return take_side(DebateState("", Record(1, 0, opened)), opened.author, side, minutes)


def _check_minutes(minutes: int) -> int:
    if not 1 <= minutes <= MAX_TURN_MINUTES:
        raise MoothallError("practice.minutes", most=MAX_TURN_MINUTES)
    return minutes


def end_turn(state: DebateState, by: Member, round_number: int | None = None) -> FloorClosed:
    """The event that ends a team's turn now, without waiting for the rest of the team or for the clock."""
    require_open(state)
    floor = state.floor
    if floor is None or round_number not in (None, floor.given.round):
        raise MoothallError("practice.turn_over")
    if state.teams.side_of(by) != floor.side:
        raise MoothallError("practice.not_your_turn")
    return _closed(state, floor)


def is_members_turn(state: DebateState, speaker: Persona) -> bool:
    return bool(state.side_held_for(speaker)) and (state.rounds_done + 1, speaker.id) not in state.forgone


def has_turn_left(state: DebateState, side: Side) -> bool:
    agent = state.agent_of(side)
    return agent is not None and agent.id not in state.turns_taken.get(state.rounds, ())


def give_floor(state: DebateState, speaker: Persona) -> Announce:
    side = state.side_held_for(speaker)
    assert side
    team = state.teams[side]
    return Announce(
        FloorGiven(
            speaker=speaker.id,
            round=state.rounds_done + 1,
            seconds=team.turn_seconds,
            team=tuple(team.members.values()),
        )
    )


def close_floor(state: DebateState, floor: Floor) -> Announce:
    """The step that ends a team's turn when all of it has written, or its time is up."""
    if state.teams[floor.side].members.keys() <= set(floor.parts.values()):
        return Announce(_closed(state, floor))
    return Announce(_closed(state, floor), not_before=floor.since + floor.given.seconds)


def _closed(state: DebateState, floor: Floor) -> FloorClosed:
    rival = state.agent_of("against" if floor.side == "for" else "for")
    return FloorClosed(
        speaker=floor.given.speaker,
        round=floor.given.round,
        parts=tuple(floor.parts),
        rival=rival.id if rival and not state.side_held_for(rival) else "",
        forfeited=not floor.parts and state.teams[floor.side].missed + 1 >= _MISSES_TO_FORFEIT,
    )
