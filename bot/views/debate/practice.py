"""Practice: who has taken a side, whose turn it is, and private feedback."""

from dataclasses import replace
from functools import partial

from bot.core.events.participation import FloorClosed, FloorGiven, SideTaken
from bot.formats.rounds.feedback import Feedback
from bot.formats.rounds.state import DebateState
from bot.views.common import author_name
from bot.views.post import Button, Card, Line, Post, notice
from bot.views.strings import say


def side_post(state: DebateState, taken: SideTaken) -> Post:
    text, name = partial(say, state.language), author_name(state, taken)
    if taken.side is None:
        return notice(text("practice.left", name=name))
    agent = state.agent_of(taken.side)
    assert agent
    return notice(text("practice.taken", name=name, side=text(f"debate.role_{taken.side}"), agent=agent.name))


def floor_post(state: DebateState, given: FloorGiven) -> Post:
    text, focus = partial(say, state.language), state.preset.focus_of(given.round)
    joined = (state.record(seq).event for seq in given.team)
    names = ("、" if state.language == "ja" else ", ").join(
        author_name(state, e) for e in joined if isinstance(e, SideTaken)
    )
    side = text(f"debate.role_{state.preset.persona(given.speaker).role}")
    is_team = len(given.team) > 1
    lines = (
        Line(text("debate.round", round=given.round, focus=focus.title), "note"),
        Line(
            text(
                "practice.team_turn" if is_team else "practice.turn",
                names=names,
                side=side,
                minutes=given.seconds // 60,
            )
        ),
        Line(focus.instruction, "quote"),
    )
    label = text("practice.button_done" if is_team else "practice.button_pass")
    live = tuple(replace(line, live=True) for line in lines)
    return Post(live, buttons=(Button("done", label, argument=str(given.round)),))


def floor_closed_post(state: DebateState, closed: FloorClosed) -> Post | None:
    if closed.parts:
        return None
    key = "practice.forfeited" if closed.forfeited else "practice.missed"
    return notice(say(state.language, key, agent=state.preset.persona(closed.speaker).name))


def feedback_post(language: str, feedback: Feedback) -> Post:
    text = partial(say, language)
    lines = [Line(text("feedback.best"), "heading"), Line(feedback.best.text, "quote")]
    lines += [Line(feedback.why)] if feedback.why else []
    lines.append(Line(text("feedback.objection"), "heading"))
    if objection := feedback.objection:
        quote = text("debate.quote", name=objection.speaker, text=objection.text)
        lines.append(Line(quote, "quote", feedback.link))
    else:
        lines.append(Line(text("feedback.no_objection")))
    lines += [Line(text("feedback.next"), "heading"), Line(feedback.advice or text(feedback.tip))]
    lines += [] if feedback.advice else [Line(text("feedback.by_rule"), "note")]
    return Post(card=Card(text("feedback.title"), tuple(lines)))
