"""Decides what becomes of a turn: a statement, a pass, the end of the debate, or a pause."""

from bot.core.errors import Fault, ModelError
from bot.core.events import Cause, Event, Noticed, Passed, Spoke
from bot.engine.rounds.writer import Writer, Written
from bot.formats.rounds.closing import end_stalled
from bot.formats.rounds.gate import Flaw

CANNOT_GROUND = "models.cannot_ground"
# These belong to one turn's text, so pausing and trying again would not help.
_FAULTS_OF_THE_TURN = (Fault.BLOCKED, Fault.TOO_LONG)


async def take_turn(writer: Writer) -> list[Event]:
    state, turn = writer.state, writer.turn
    seen = state.last_seq
    notices: list[Event] = []
    try:
        await writer.caller.prepare()
        try:
            written = await writer.write(grounded=_is_grounded(writer))
        except ModelError as error:
            if error.key != CANNOT_GROUND:
                raise
            notices.append(Noticed(cause=Cause.of(error)))
            written = await writer.write(grounded=False)
        if written.checked.flaws == (Flaw("empty"),):
            raise ModelError(Fault.EMPTY, writer.caller.info.name)
    except ModelError as error:
        if error.fault in _FAULTS_OF_THE_TURN:
            return [_passed(writer, Cause.of(error), turn.answers)]
        if writer.patient or _all_others_passed(writer):
            raise
        # The next speaker's model may well be up, and can take the members' points.
        return [_passed(writer, Cause.of(error), () if turn.round else turn.answers)]
    return [*notices, _outcome(writer, written, seen)]


def _is_grounded(writer: Writer) -> bool:
    state = writer.state
    if not (state.opened.grounded and writer.turn.searches and writer.caller.info.grounds):
        return False
    return not any(isinstance(r.event, Noticed) and r.event.cause.key == CANNOT_GROUND for r in state.records)


def _outcome(writer: Writer, written: Written, seen: int) -> Event:
    state, turn, checked = writer.state, writer.turn, written.checked
    if checked.text:
        return Spoke(
            speaker=turn.speaker.id,
            round=turn.round,
            text=checked.text,
            citations=checked.citations,
            searched=bool(written.grounded_by or state.searches.get((turn.round, turn.speaker.id))),
            grounded_by=written.grounded_by,
            reasons=written.reasons,
            answers=turn.answers,
            seen=seen,
            invites=turn.invites,
        )
    # A debate needs both of its sides, but can do without its chair or one voice for a turn.
    is_over = turn.speaker.role in ("for", "against") or _all_others_passed(writer)
    flaw = checked.flaws[0].kind
    if flaw == "stalled" and not turn.answers and is_over:
        return end_stalled(state, turn.speaker.name)
    return _passed(writer, Cause(key=f"debate.flaw_{flaw}"), turn.answers)


def _all_others_passed(writer: Writer) -> bool:
    speakers = len(writer.state.preset.speakers)
    return bool(writer.turn.round) and (writer.state.passes_in_a_row + 1) % speakers == 0


def _passed(writer: Writer, cause: Cause, answers: tuple[int, ...]) -> Passed:
    return Passed(speaker=writer.turn.speaker.id, round=writer.turn.round, cause=cause, answers=answers)
