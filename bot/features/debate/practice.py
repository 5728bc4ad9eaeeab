"""Members argue a side in place of its agent, and the debate waits for their turn."""

from bot.core.cast import Persona
from bot.core.causes import Cause
from bot.core.controls import require_open
from bot.core.errors import MoothallError, SetupError
from bot.core.events import Member, Paused, Record
from bot.core.steps import Announce
from bot.features.debate.events import (
    MAX_TURN_MINUTES,
    FloorClosed,
    FloorGiven,
    Opened,
    Side,
    SideTaken,
    TimeWarned,
)
from bot.features.debate.members import Floor
from bot.features.debate.state import WARNING_SECONDS, DebateState

DEFAULT_MINUTES = 5
MAX_TEAM = 10
SIDE_EMPTY = Cause(key="members.side_empty")
_MISSES_TO_FORFEIT = 2
_SECONDS_TO_TAKE_SIDES = 1800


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


def end_turn(state: DebateState, by: Member, in_control: bool, turn: str = "") -> FloorClosed:
    """Ends a side's turn early, for one of its team or for whoever controls the debate.

    `turn` is what a button was made for, so that an old one ends no later turn.
    """
    require_open(state)
    floor = state.floor
    if floor is None or turn not in ("", str(floor.given.round), turn_name(floor.given)):
        raise MoothallError("practice.turn_over")
    if not in_control and state.teams.side_of(by) != floor.side:
        raise MoothallError("practice.not_your_turn")
    return _closed(state, floor)


def turn_name(given: FloorGiven) -> str:
    return f"{given.round}:{given.speaker}"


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


def keep_time(state: DebateState, floor: Floor) -> Announce:
    """Closes the turn when the whole team has written or its time is up. The chair may warn of that first."""
    if state.teams[floor.side].members.keys() <= set(floor.parts.values()):
        return Announce(_closed(state, floor))
    if state.preset.members_argue and floor.given.seconds > 2 * WARNING_SECONDS and not floor.is_warned:
        return Announce(TimeWarned(side=floor.side), not_before=floor.deadline - WARNING_SECONDS)
    return Announce(_closed(state, floor), not_before=floor.deadline)


def wait_for_sides(state: DebateState) -> Announce | None:
    """Where no agent argues, nothing goes on while a side with a turn left is empty. In the end it pauses."""
    empty = (side for side, team in state.teams.items() if not team.members)
    if not (state.preset.members_argue and any(has_turn_left(state, side) for side in empty)):
        return None
    return Announce(Paused(cause=SIDE_EMPTY), not_before=state.records[-1].at + _SECONDS_TO_TAKE_SIDES)


def _closed(state: DebateState, floor: Floor) -> FloorClosed:
    rival = state.agent_of("against" if floor.side == "for" else "for")
    # In practice the agent takes a turn that is passed, but in a members' debate it would be lost.
    parts = tuple(floor.parts or (floor.remarks if state.preset.members_argue else ()))
    return FloorClosed(
        speaker=floor.given.speaker,
        round=floor.given.round,
        parts=parts,
        rival=rival.id if rival and rival in state.agents and not state.side_held_for(rival) else "",
        forfeited=not parts and state.teams[floor.side].missed + 1 >= _MISSES_TO_FORFEIT,
    )
