"""The vote's buttons and chart, practice turns, and private feedback."""

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from bot.core.language import shorten
from bot.core.sources import Citation
from bot.features.debate.events import (
    SIDES,
    STANCES,
    FloorClosed,
    FloorGiven,
    QuotationsChecked,
    SideTaken,
    Stance,
    Tally,
    VoteRound,
)
from bot.features.debate.judging.feedback import Feedback
from bot.features.debate.members import FEWEST_SHOWN
from bot.features.debate.practice import turn_name
from bot.features.debate.state import DebateState
from bot.views.post import Button, Card, Line, Post, notice
from bot.views.posts import author_name
from bot.views.sources import source_line
from bot.views.strings import say

_SQUARES = {"agree": "🟦", "disagree": "🟥", "unsure": "⬜"}
_WIDTH = 10
_MOST_MISQUOTATIONS = 3
_QUOTE_LENGTH = 200


def vote_buttons(language: str, ballot: VoteRound) -> tuple[Button, ...]:
    return tuple(
        Button("vote", say(language, f"votes.{stance}"), argument=f"{ballot}:{stance}", row=0)
        for stance in STANCES
    )


def side_buttons(language: str) -> tuple[Button, ...]:
    return tuple(
        Button("side", say(language, f"members.button_{side}"), primary=True, argument=side, row=1)
        for side in SIDES
    )


def tally_lines(language: str, tally: Tally) -> list[Line]:
    text = partial(say, language)
    if not tally.moves:
        key = "votes.too_few" if tally.twice or tally.once else "votes.nobody"
        return [Line(text(key, twice=tally.twice, fewest=FEWEST_SHOWN))]
    moved = sorted((move for move in tally.moves if move.before != move.after), key=lambda move: -move.count)
    lines = [Line(text("votes.result", twice=tally.twice, moved=sum(move.count for move in moved)))]
    for when, counts in _counts(tally).items():
        figures = " · ".join(f"{text(f'votes.{stance}')} {counts[stance]}" for stance in STANCES)
        lines.append(Line(f"{_bar(counts)} {text(f'votes.{when}', counts=figures)}"))
    for move in moved:
        bar = "▇" * max(1, round(move.count * min(1, _WIDTH / tally.twice)))
        path = f"{text(f'votes.{move.before}')} → {text(f'votes.{move.after}')}"
        lines.append(Line(f"{bar} {move.count} · {path}"))
    return lines


def tally_fields(tally: Tally) -> dict[str, Any]:
    counts = _counts(tally)
    return {
        "voted_twice": tally.twice,
        "voted_once": tally.once,
        "moves": [move.model_dump() for move in tally.moves] or None,
        **{when: {s: counts[when][s] for s in STANCES} if tally.moves else None for when in counts},
    }


def _counts(tally: Tally) -> dict[str, Counter[Stance]]:
    before: Counter[Stance] = Counter()
    after: Counter[Stance] = Counter()
    for move in tally.moves:
        before[move.before] += move.count
        after[move.after] += move.count
    return {"before": before, "after": after}


def _bar(counts: Counter[Stance]) -> str:
    scale = min(1, _WIDTH / counts.total())
    edges = (round(total * scale) for total in accumulate((counts[s] for s in STANCES), initial=0))
    return "".join(
        _SQUARES[s] * (end - start) for s, (start, end) in zip(STANCES, pairwise(edges), strict=True)
    )


def side_post(state: DebateState, taken: SideTaken) -> Post:
    text, name = partial(say, state.language), author_name(state, taken)
    if taken.side is None:
        return notice(text("practice.left", name=name))
    if state.preset.members_argue:
        return Post((Line(text("members.taken", name=name, side=text(f"debate.role_{taken.side}")), "note"),))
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
    end = Button("done", text("practice.button_end"), argument=turn_name(given))
    if state.preset.members_argue:
        # The rules are given once.
        first = next(speaker for speaker in state.preset.speakers if speaker.role != "chair")
        key = "members.first_turn" if given.round == 1 and given.speaker == first.id else "members.turn"
        call = text(key, names=names, side=side, minutes=given.seconds // 60)
        return Post((Line(call, live=True),), state.chair, buttons=(end,))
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
    return Post(live, buttons=(replace(end, label=label),))


def floor_closed_post(state: DebateState, closed: FloorClosed) -> Post | None:
    if closed.parts:
        return None
    if state.preset.members_argue:
        side = say(state.language, f"debate.role_{state.preset.persona(closed.speaker).role}")
        line = Line(
            say(state.language, "members.forfeited" if closed.forfeited else "members.missed", side=side)
        )
        return Post((line,), state.chair, buttons=side_buttons(state.language) if closed.forfeited else ())
    key = "practice.forfeited" if closed.forfeited else "practice.missed"
    return notice(say(state.language, key, agent=state.preset.persona(closed.speaker).name))


def misquotation_post(state: DebateState, check: QuotationsChecked) -> Post:
    """It names nobody: the mark is on the words."""
    wrong = [each for each in check.citations if each.result == "not_found"][:_MOST_MISQUOTATIONS]
    link = state.contributions[check.point].link
    lines = [line for each in wrong for line in _misquotation(state, each, link)]
    return Post(tuple(lines) or (Line(say(state.language, "members.note_withdrawn"), "note", live=True),))


def _misquotation(state: DebateState, citation: Citation, link: str = "") -> list[Line]:
    text = partial(say, state.language)
    lines = [Line(text("members.misquoted", quote=shorten(citation.quote, _QUOTE_LENGTH)), "quote", link)]
    if not (citation.context and state.sources[citation.source - 1].text):
        return [*lines, Line(text("members.not_in_reading"))]
    source = source_line(state.language, state.sources, citation.source, citation.page)
    return [*lines, Line(text("members.reading_says", context=citation.context)), source]


def feedback_post(state: DebateState, feedback: Feedback) -> Post:
    text = partial(say, state.language)
    lines = [Line(text("feedback.best"), "heading"), Line(feedback.best.text, "quote")]
    lines += [Line(feedback.why)] if feedback.why else []
    lines.append(Line(text("feedback.objection"), "heading"))
    if objection := feedback.objection:
        quote = text("debate.quote", name=objection.speaker, text=objection.text)
        lines.append(Line(quote, "quote", feedback.link))
    else:
        lines.append(Line(text("feedback.no_objection")))
    if feedback.misquotations:
        lines.append(Line(text("feedback.misquoted"), "heading"))
        lines += (line for each in feedback.misquotations for line in _misquotation(state, each))
        lines.append(Line(text("feedback.quote_exactly")))
    lines += [Line(text("feedback.next"), "heading"), Line(feedback.advice or text(feedback.tip))]
    lines += [] if feedback.advice else [Line(text("feedback.by_rule"), "note")]
    return Post(card=Card(text("feedback.title"), tuple(lines)))
