"""What the chair does for members: it questions each side, checks quotations, and answers afterwards."""

from contextlib import suppress

from bot.core.causes import Cause
from bot.core.errors import CapError, ModelError, MoothallError, StoreError
from bot.core.events import Event, Passed, Statement
from bot.core.language import shorten
from bot.core.model import Guide, ModelRequest
from bot.core.prompts import phrase, quoted
from bot.core.sentences import is_question
from bot.core.sources import Citation
from bot.core.steps import Turn
from bot.engine.caller import Account, Caller
from bot.engine.questions import LONGEST_QUESTION, Questions
from bot.evidence.library import Library
from bot.evidence.marks import without_marks
from bot.features.debate.events import SIDES, QuotationsChecked, Side
from bot.features.debate.members import MemberStatement
from bot.features.debate.readings import Material, sections
from bot.features.debate.state import DebateState
from bot.features.debate.statement.argument import sentences_of
from bot.features.debate.statement.standards import review_remark, reviewer_for_member
from bot.views.strings import say

_QUESTION_TOKENS = 120
# How many of the latest speeches and points the chair is shown, and how much of each.
_HEARD, _LEAN_HEARD = (14, 700), (3, 300)
_NEAREST_SHARE = 0.3


async def question_sides(
    state: DebateState, turn: Turn, caller: Caller, material: Material, account: Account
) -> Event:
    """The chair's turn in a members' debate. If its model fails, the members go on without it."""
    seen, lines = state.last_seq, []
    citations: list[Citation] = []
    try:
        await caller.prepare()
        library, reading = await material.for_review(state, caller, account)
        reading = sections(reading, material.memory)
        for side in SIDES:
            reply = await caller.call(
                account, "question", _question_request(state, turn, side, reading, caller)
            )
            if question := _question_in(reply.text):
                reviewed = review_remark(state, library, question)
                lines.append(say(state.language, f"members.question_{side}", question=reviewed.text))
                citations += reviewed.citations
        if not lines:
            raise MoothallError("recap.unreadable")
    except StoreError:
        raise
    except MoothallError as error:
        return Passed(speaker=turn.speaker.id, round=turn.round, cause=Cause.of(error))
    return Statement(
        speaker=turn.speaker.id,
        round=turn.round,
        text="\n".join(lines),
        citations=tuple(dict.fromkeys(citations)),
        seen=seen,
        invites=turn.invites,
    )


def _question_request(
    state: DebateState, turn: Turn, side: Side, reading: str, caller: Caller
) -> ModelRequest:
    """Members go by their sides alone, so that the question can be about no person."""
    assert state.framed
    language, is_weak = state.language, caller.info.lean or caller.info.small
    count, length = _LEAN_HEARD if is_weak else _HEARD
    spoken = dict(zip(state.statement_seqs, state.statements, strict=True))
    heard = []
    for seq in sorted(state.points.keys() | {seq for seq, s in spoken.items() if s.round})[-count:]:
        said = spoken.get(seq)
        text = quoted(shorten(said.text if said else state.marked(seq), length))
        if said is None or isinstance(said, MemberStatement):
            who = phrase(language, f"ask_side.{state.preset.persona(said.speaker).role if said else 'floor'}")
            heard.append(phrase(language, "ask_side.said", who=who, text=text))
        elif not is_weak:
            heard.append(phrase(language, "ask_side.asked", text=without_marks(text)))
    chair, rules = turn.speaker, "\n".join(state.preset.rules)
    position = quoted(state.framed.position_for if side == "for" else state.framed.position_against)
    task = phrase(language, "ask_side.task", side=phrase(language, f"ask_side.{side}"), position=position)
    return ModelRequest(
        phrase(language, "ask_side.system", name=chair.name, character=chair.character.strip(), rules=rules),
        sections(reading, "\n".join(heard), task, *map(quoted, state.orders)),
        _QUESTION_TOKENS,
        chair.temperature,
        guide=Guide(sentences=1, question=caller.info.small, free=not caller.info.small) if is_weak else None,
    )


def _question_in(reply: str) -> str:
    """The reply up to its first question, with at most one sentence before that."""
    sentences = sentences_of(reply)
    end = next((index + 1 for index, sentence in enumerate(sentences) if is_question(sentence)), 1)
    return " ".join(sentences[max(end - 2, 0) : end])


async def check_quotations(
    state: DebateState, seq: int, caller: Caller, material: Material, account: Account
) -> QuotationsChecked:
    """Marks a member's quotations as an agent's are. Only one in another language needs the model."""
    message, library = state.contributions[seq], await material.library(state.sources)
    reviewer = reviewer_for_member(state, seq, library, material.translations)
    reviewed = reviewer.review_all(message.text)
    # Chat may come from someone whose allowance is used up.
    if reviewed.untranslated and message.intent == "point":
        with suppress(ModelError, CapError):
            await material.translate(reviewed.untranslated, caller, account)
        reviewed = reviewer.review_all(message.text)
    return QuotationsChecked(
        author=message.author,
        message_id=message.message_id,
        point=seq,
        text=reviewed.text or message.text,
        citations=tuple(_with_nearest(library, each) for each in reviewed.citations if each.quote),
        has_note=any(each.result == "not_found" for each in reviewed.citations),
    )


def _with_nearest(library: Library, citation: Citation) -> Citation:
    if citation.result != "not_found":
        return citation
    nearest = library.nearest(citation.quote, library.numbers, _NEAREST_SHARE)
    return (
        nearest.model_copy(update={"quote": citation.quote, "result": "not_found"}) if nearest else citation
    )


async def answer_afterwards(state: DebateState, seq: int, speaker: str, questions: Questions) -> Event:
    """A debate that has ended cannot pause, so a failure becomes the reason why there is no answer."""
    seen = state.last_seq
    try:
        if not any(source.text for source in questions.sources):
            raise MoothallError("debate.nothing_to_answer_from")
        answer = await questions.answer(shorten(state.contributions[seq].text, LONGEST_QUESTION))
        if not answer.text:
            raise MoothallError("questions.not_covered")
    except StoreError:
        raise
    except MoothallError as error:
        return Passed(speaker=speaker, round=0, cause=Cause.of(error), answers=(seq,))
    return Statement(
        speaker=speaker, round=0, text=answer.text, citations=answer.citations, answers=(seq,), seen=seen
    )
