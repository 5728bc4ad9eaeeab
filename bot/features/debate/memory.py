"""What a channel remembers of its debates.

The notes stay in each debate's own log and are read afresh, so that deleting or erasing one reaches them.
"""

from bot.core.discussion import Header, Place
from bot.core.echoes import GAP, Echoes, ways_to_name, without_names
from bot.core.prompts import phrase, quoted
from bot.engine.service import Service
from bot.evidence.marks import without_marks
from bot.features.debate.events import Notes, Summarised
from bot.features.debate.state import DebateState
from bot.features.debate.statement.argument import main_argument

_REMEMBERED = 5
_ARGUMENT_LENGTH = 200


def notes_on(state: DebateState, summary: Summarised) -> Notes:
    """The notes for later debates, without any sentence that names a member or repeats their words."""
    assert state.framed
    motion, echoes = state.framed.motion, Echoes()
    echoes.allow(f"{state.topic} {state.framed.subject()}")
    for message in state.contributions.values():
        echoes.add(message.text)
    names = ways_to_name(state.names.values(), motion)

    def impersonal(*texts: str) -> tuple[str, ...]:
        cleaned = (without_names(echoes.strip(without_marks(text)), names) for text in texts)
        return tuple(text for text in cleaned if text and GAP not in text)

    spoken = dict(zip(state.statement_seqs, state.statements, strict=True))
    best = (spoken[seq] for seq in summary.best.values() if seq not in state.member_statements)
    arguments = (
        main_argument(s.text, motion, state.language, _ARGUMENT_LENGTH) for s in best if not s.grounded_by
    )
    return Notes(
        motion=motion,
        arguments=impersonal(*arguments),
        disputed="".join(impersonal(summary.disputed)),
        questions=impersonal(*summary.questions),
    )


async def earlier_debates(service: Service, place: Place) -> list[tuple[Header, Notes]]:
    """The channel's latest debates that have a recap, the newest first. A private thread's stay in it."""
    return [
        (header, event.notes)
        for header, event in await service.latest_in_channel(place, "summary", _REMEMBERED)
        if isinstance(event, Summarised) and event.notes
    ]


def memory_prompt(notes: list[Notes], language: str) -> str:
    lines = [
        phrase(
            language,
            "memory.debate",
            motion=quoted(each.motion),
            argued=quoted(" ".join(each.arguments)) or "-",
            left=quoted(" ".join((each.disputed, *each.questions))) or "-",
        )
        for each in notes
    ]
    return "\n".join((phrase(language, "memory.heading"), *lines)) if lines else ""
