"""A debate's events as posts and as JSON."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from bot.core.cast import MAX_ROUNDS
from bot.core.events import Ended, Passed, Record, ReferenceAdded, Restarted, Rested, Resumed, Statement
from bot.core.steps import Turn
from bot.features.debate.events import (
    Evaluated,
    FloorClosed,
    FloorGiven,
    Framed,
    LeftOver,
    Ordered,
    QuotationsChecked,
    Recapped,
    Searched,
    SideTaken,
    ThinkingRequested,
    TimeWarned,
)
from bot.features.debate.points import POINTS_PER_STATEMENT, alike
from bot.features.debate.state import DebateState
from bot.features.debate.views.members import (
    floor_closed_post,
    floor_post,
    misquotation_post,
    side_post,
    vote_buttons,
)
from bot.features.debate.views.opening import opening_card, with_reading_note
from bot.features.debate.views.recap import recap_fields, recap_post
from bot.views.post import Button, Card, Line, Post, notice, plain_text
from bot.views.posts import author_name, cause_text, common_post, quote_of, quotes, unanswered
from bot.views.sources import citation_fields, footnotes, grounding_notes
from bot.views.strings import say

_MOST_QUOTED = 5


def evaluation_post(state: DebateState, evaluation: Evaluated) -> Post:
    text, judge, rubric = partial(say, state.language), state.preset.judge, state.preset.rubric
    assert judge and rubric
    if evaluation.scores:
        scores = (f"{criterion.name} {evaluation.scores[criterion.id]}" for criterion in rubric.criteria)
        lines = [" · ".join(scores)]
        if evaluation.strength:
            lines.append(text("debate.strength", strength=evaluation.strength))
        if evaluation.problem:
            lines.append(text("debate.problem", problem=evaluation.problem))
    else:
        measures = evaluation.measures
        lines = [
            text(f"debate.{evaluation.verdict}_why"),
            text(
                "debate.measures",
                repetition=measures.repetition,
                answered=measures.points_answered,
                points=measures.points,
            ),
        ]
    promise = [Line(text("debate.will_reveal"), live=True)] * (evaluation.verdict == "needs_improvement")
    title = text(f"debate.{evaluation.verdict}", total=evaluation.total, best=rubric.best_total)
    rounds = text("debate.rounds_judged", first=evaluation.first_round, last=evaluation.last_round)
    return Post((Line(rounds, "note"),), judge, Card(title, (*map(Line, lines), *promise), judge.colour))


def statement_post(state: DebateState, statement: Statement) -> Post:
    text, speaker = partial(say, state.language), state.preset.persona(statement.speaker)
    lines = [
        *_head(state, statement.round, statement.answers, statement.searched, statement.seen),
        Line(statement.text),
    ]
    if statement.grounded_by:
        lines += grounding_notes(state.language, statement.grounded_by)
    else:
        lines += footnotes(state.language, state.sources, statement.text, statement.citations)
    if statement.invites:
        lines.append(
            Line(text("members.invitation" if state.preset.members_argue else "debate.invitation"), "note")
        )
    card = None
    if statement.reasons or statement.round in state.thinking_rounds:
        card = Card(
            text("debate.reasons"), (Line(statement.reasons or text("debate.no_reasons")),), speaker.colour
        )
    return Post(tuple(lines), speaker, card)


def turn_head(state: DebateState, turn: Turn) -> tuple[Line, ...]:
    return _head(state, turn.round, turn.answers, bool(state.searches.get((turn.round, turn.speaker.id))))


def _head(
    state: DebateState, round_number: int, answers: Sequence[int], searched: bool, seen: int | None = None
) -> tuple[Line, ...]:
    answered = _answered(state, answers, seen)
    if not round_number:
        return answered
    heading = say(
        state.language, "debate.round", round=round_number, focus=state.preset.focus_of(round_number).title
    )
    return (Line(f"{heading} 🔍" if searched else heading, "note"), *answered)


def _answered(state: DebateState, answers: Sequence[int], seen: int | None) -> tuple[Line, ...]:
    """The points that a statement takes up. Of many, like ones share a line."""
    if len(answers) <= POINTS_PER_STATEMENT:
        return quotes(state, answers, seen)
    groups = alike(state, (seq for seq in answers if state.contributions[seq].text))
    lines = tuple(quote_of(state, group, seen) for group in groups[:_MOST_QUOTED])
    more = sum(map(len, groups[_MOST_QUOTED:]))
    return (*lines, Line(f"… +{more}", "quote")) if more else lines


def left_over_post(state: DebateState, left: LeftOver) -> Post:
    heading = Line(say(state.language, "debate.left_over", count=len(left.points)), "note")
    return Post((heading, *_answered(state, left.points, None)))


def _follows_recap(state: DebateState, seq: int) -> bool:
    earlier = (record.event for record in reversed(state.records[:seq]))
    return isinstance(
        next((e for e in earlier if isinstance(e, Recapped | Resumed | Restarted)), None), Recapped
    )


def post(state: DebateState, record: Record, how_to_join: str) -> Post | None:
    text = partial(say, state.language)
    match event := record.event:
        case Framed():
            return opening_card(state, record.seq, event, how_to_join)
        case ReferenceAdded() if event.from_channel:
            return None
        case ReferenceAdded() if state.framed and state.framed_at < record.seq:
            return with_reading_note(state, record.seq, common_post(state, record, "debate"))
        case Statement():
            return statement_post(state, event)
        case Evaluated():
            return evaluation_post(state, event)
        case Passed() if not event.round and _follows_recap(state, record.seq):
            return Post((*quotes(state, event.answers), Line(cause_text(state.language, event.cause))))
        case QuotationsChecked() if event.has_note:
            return misquotation_post(state, event)
        case LeftOver():
            return left_over_post(state, event)
        case TimeWarned():
            return Post(
                (Line(text("members.minute_left", side=text(f"debate.role_{event.side}")), live=True),),
                state.chair,
            )
        case Passed():
            name = state.preset.persona(event.speaker).name
            line = Line(text("debate.passed", name=name, cause=cause_text(state.language, event.cause)))
            return Post((line, *unanswered(state, event.answers)))
        case Searched() if record.seq == state.first_failed_search:
            causes = " ".join(cause_text(state.language, failure) for failure in event.failures)
            return Post((Line(text("sources.search_failed", causes=causes), "note"),))
        case Ordered() if event.text:
            return notice(text("chair.ordered", name=author_name(state, event), text=event.text))
        case Restarted():
            line = Line(text("chair.afresh" if event.topic else "chair.needs_topic"))
            return Post((line, *unanswered(state, state.dropped.get(record.seq, ()))))
        case ThinkingRequested():
            return notice(text("debate.thinking", name=author_name(state, event), round=event.round))
        case Resumed() if state.preset.waits:
            return None
        case Rested():
            return _rest(state, record.seq, event.rounds)
        case SideTaken():
            return side_post(state, event)
        case FloorGiven():
            return floor_post(state, event)
        case FloorClosed():
            return floor_closed_post(state, event)
        case Ended() if event.wrap_up and event.wrap_up.vote_seconds:
            ask = text("votes.ask_last", minutes=max(1, event.wrap_up.vote_seconds // 60))
            return _with_vote(state, common_post(state, record, "debate") or Post(), ask)
        case Recapped():
            return recap_post(state, event)
        case _:
            return common_post(state, record, "debate")


def _rest(state: DebateState, seq: int, rounds: int) -> Post:
    text = partial(say, state.language)
    more = min(state.preset.rounds, MAX_ROUNDS - rounds)
    label = text("chair.button_more") if more == 1 else text("debate.button_more", rounds=more)
    offer = [Button("continue", label, primary=True)] if more else []
    area = "chair" if state.preset.waits else "members" if state.preset.members_argue else "debate"
    rested = text(f"{area}.rested", rounds=rounds)
    offer += [Button("feedback", text("feedback.button"))] * bool(state.member_statements)
    post = Post((Line(rested, live=True),), buttons=(*offer, Button("stop", text("debate.button_finish"))))
    asks = state.opened.votes and state.ballots.was_open_at(seq)
    return (
        _with_vote(
            state, post, text("members.vote_again" if state.preset.members_argue else "votes.ask_second")
        )
        if asks
        else post
    )


def _with_vote(state: DebateState, post: Post, ask: str) -> Post:
    buttons = (*vote_buttons(state.language, "second"), *(replace(button, row=1) for button in post.buttons))
    return replace(post, lines=(*post.lines, Line(ask, live=True)), buttons=buttons)


def json_fields(state: DebateState, record: Record) -> dict[str, Any] | None:
    match event := record.event:
        case Framed():
            return {"text": event.motion, "for": event.position_for, "against": event.position_against}
        case Statement():
            return {
                "speaker": state.preset.persona(event.speaker).name,
                "text": event.text,
                "round": event.round or None,
                "answers": event.answers,
                "reasons": event.reasons or None,
                "searched": event.searched,
                "citations": [
                    citation_fields(state.sources, citation, state.language) for citation in event.citations
                ],
                "grounded_by": event.grounded_by.model_dump() if event.grounded_by else None,
            }
        case Evaluated() if state.preset.judge:
            return {
                "speaker": state.preset.judge.name,
                "text": plain_text(evaluation_post(state, event)),
                "scores": event.scores,
                "total": event.total,
                "verdict": event.verdict,
                "strength": event.strength or None,
                "problem": event.problem or None,
                "measures": event.measures.model_dump(),
            }
        case Recapped():
            return recap_fields(state, event)
        case _:
            return None


def progress(language: str, state: DebateState) -> str:
    return say(language, "status.round", round=max(state.rounds_begun, 1), rounds=state.rounds)
