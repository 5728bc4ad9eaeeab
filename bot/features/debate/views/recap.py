"""The post that closes a debate. Every count and link in it comes from the log."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar
from urllib.parse import quote

from bot.core.echoes import GAP
from bot.core.events import Contributed, Statement
from bot.core.language import shorten
from bot.evidence.marks import without_marks
from bot.features.debate.events import Evaluated, Framed, Judged, Point, Recapped, Side, Summarised
from bot.features.debate.state import DebateState
from bot.features.debate.statement.argument import main_argument, sentences_of
from bot.features.debate.views.members import tally_fields, tally_lines
from bot.views.post import ADDRESS_SIGNS, LONGEST_LINK, Button, Card, Line, Post, plain_text
from bot.views.posts import author_name, cause_text, quotes
from bot.views.sources import source_line
from bot.views.strings import say

E = TypeVar("E")
# A card that is any longer becomes two messages in Discord.
_ROOM = 4000
_MOST_LISTED = 8
_ARGUMENT_LENGTH = {"en": 280, "ja": 140}
_MAY_BE_ESCAPED = re.compile(r"[^\w\s.,]|_")


@dataclass(frozen=True, slots=True)
class _Argument:
    speaker: str
    text: str
    link: str


def recap_post(state: DebateState, recap: Recapped, whole: bool = False) -> Post:
    """The recap's card. Unless it is wanted `whole`, its lists are cut until it fits one message."""
    most = len(recap.points) + len(recap.sources) if whole else _MOST_LISTED
    while _size(lines := _lines(state, recap, most)) > _ROOM and most and not whole:
        most -= 1
    motion = _event(state, recap.motion, Framed).motion
    questions = _event(state, recap.summary, Summarised).questions if state.opened.votes else ()
    buttons = tuple(
        Button(
            "debate_next",
            say(state.language, "recap.button_next", number=n + 1),
            argument=f"{recap.summary}:{n}",
        )
        for n, question in enumerate(map(without_marks, questions))
        if GAP not in question
    )
    return Post(
        card=Card(say(state.language, "recap.title", motion=shorten(motion, 100)), lines), buttons=buttons
    )


def recap_fields(state: DebateState, recap: Recapped) -> dict[str, Any]:
    summary = _event(state, recap.summary, Summarised)
    judged = _event(state, recap.verdict, Judged) if recap.verdict else None
    best = {side: _argument(state, summary, side) for side in summary.best}
    return {
        "text": plain_text(recap_post(state, recap, whole=True)),
        "rounds": recap.rounds,
        "statements": recap.statements,
        "agreed": summary.agreed or None,
        "disputed": summary.disputed or None,
        "verdict": judged and judged.outcome,
        "best": {
            side: {"seq": summary.best[side], "speaker": a.speaker, "text": a.text, "link": a.link or None}
            for side, a in best.items()
        },
        "points": [
            {"seq": point.seq, "speaker": author_name(state, said), "text": said.text, "answer": point.answer}
            for point in recap.points
            if (said := state.contributions[point.seq]).text
        ],
        "sources": [
            {"source": number, "title": source.title, "url": source.url or None, "cited": count}
            for number, count in recap.sources.items()
            if (source := state.sources[number - 1]).text
        ],
        "evaluations": list(recap.evaluations),
        "vote": recap.tally and tally_fields(recap.tally),
        "questions": list(summary.questions),
    }


def _lines(state: DebateState, recap: Recapped, most: int) -> tuple[Line, ...]:
    text, summary = partial(say, state.language), _event(state, recap.summary, Summarised)
    judged = _event(state, recap.verdict, Judged) if recap.verdict else None
    sections = {
        "agreed": [Line(summary.agreed)] if summary.agreed else [],
        "disputed": [Line(summary.disputed)] if summary.disputed else [],
        "best": _best(state, summary, _event(state, recap.motion, Framed).motion),
        "verdict": _verdict(state, judged) if judged else [],
        "points": _points(state, recap.points, summary, most),
        "sources": _sources(state, recap.sources, most),
        "scores": _scores(state, recap.evaluations),
        "vote": tally_lines(state.language, recap.tally) if recap.tally and recap.tally.moves else [],
        "questions": [Line(f"{n}. {question}") for n, question in enumerate(summary.questions, 1)]
        or [Line(text("recap.question"))],
    }
    lines = [Line(text("recap.counts", rounds=recap.rounds, statements=recap.statements), "note")]
    for name, section in sections.items():
        lines += (Line(text(f"recap.{name}"), "heading"), *section) if section else ()
    missing = _missing(state, recap, summary, judged, has_scores=bool(sections["scores"]))
    return (*lines, *[Line(missing, "note")] * bool(missing))


def _missing(
    state: DebateState, recap: Recapped, summary: Summarised, judged: Judged | None, has_scores: bool
) -> str:
    """The parts that have nothing to say, and why, in one line."""
    text = partial(say, state.language)
    causes = {"summary": summary.cause} if summary.cause else {}
    causes |= {"verdict": judged.cause} if judged and judged.cause and not state.preset.members_argue else {}
    names = [*causes, *["scores"] * bool(state.preset.judge and not has_scores)]
    parts = ("、" if state.language == "ja" else ", ").join(text(f"recap.no_{name}") for name in names)
    sentences = [text("recap.missing", parts=parts)] * bool(names)
    sentences += dict.fromkeys(cause_text(state.language, cause) for cause in causes.values())
    if recap.tally and not recap.tally.moves:
        sentences += (line.text for line in tally_lines(state.language, recap.tally))
    return ("" if state.language == "ja" else " ").join(sentences)


def _best(state: DebateState, summary: Summarised, motion: str) -> list[Line]:
    text, lines = partial(say, state.language), []
    for side in summary.best:
        argument = _argument(state, summary, side)
        excerpt = _excerpt(state, argument.text, motion) or text("debate.erased")
        role = text(f"debate.role_{side}")
        line = text("debate.cast_line_position", role=role, name=argument.speaker, position=excerpt)
        if summary.best[side] in state.contributions:
            # To name one of a team would be to rank them.
            line = text("debate.quote", name=role, text=excerpt)
        lines.append(Line(line, url=argument.link, seq=summary.best[side]))
    return (
        [*lines, Line(text("recap.best_by_rule"), "note")] if lines and not summary.best_by_model else lines
    )


def _excerpt(state: DebateState, text: str, motion: str) -> str:
    """A statement's main argument, in whole sentences unless one alone would fill the card."""
    # Members have just written their own speeches, and need only be reminded of them.
    length = _ARGUMENT_LENGTH[state.language] // (2 if state.preset.members_argue else 1)
    chosen = main_argument(text, motion, state.language, length) or "".join(sentences_of(text)[:1])
    return shorten(chosen, 3 * length)


def _argument(state: DebateState, summary: Summarised, side: Side) -> _Argument:
    event = state.record(seq := summary.best[side]).event
    if isinstance(event, Contributed):
        return _Argument(author_name(state, event), state.marked(seq), event.link)
    assert isinstance(event, Statement)
    # Google's terms forbid cutting the text that it has grounded.
    words = say(state.language, "recap.see_statement") if event.grounded_by else event.text
    return _Argument(state.preset.persona(event.speaker).name, words, summary.links.get(seq, ""))


def _verdict(state: DebateState, judged: Judged) -> list[Line]:
    text = partial(say, state.language)
    if judged.outcome == "not_judged":
        return []
    if judged.outcome == "too_close":
        return [Line(text("recap.too_close"))]
    won = text("recap.won", side=text(f"debate.role_{judged.outcome}"), reason=judged.reason)
    return [Line(won), Line(text("recap.how_judged"), "note")]


def _points(state: DebateState, points: Sequence[Point], summary: Summarised, most: int) -> list[Line]:
    text = partial(say, state.language)
    standing = [point for point in points if state.contributions[point.seq].text]
    if not standing:
        return []
    # What nobody answered is the last to be cut.
    listed = sorted(sorted(standing, key=lambda point: point.answer is not None)[:most], key=lambda p: p.seq)
    answered = sum(point.answer is not None for point in standing)
    if state.preset.members_argue:
        # Whether a side took a point up is not known.
        return [*quotes(state, [point.seq for point in listed]), *_more(state, len(standing) - most)]
    lines = [Line(text("recap.answered", answered=answered, points=len(standing)), "note")]
    for point, said in zip(listed, quotes(state, [point.seq for point in listed]), strict=True):
        key = "recap.point_answered" if point.answer else "recap.point_open"
        if point.answer and state.contributions[point.seq].edited_after >= point.answer:
            key = "recap.point_changed"
        url = summary.links.get(point.answer or 0) or said.url
        lines.append(Line(text(key, quote=said.text), url=url, seq=point.answer or point.seq))
    return [*lines, *_more(state, len(standing) - most)]


def _sources(state: DebateState, cited: dict[int, int], most: int) -> list[Line]:
    standing = [number for number in cited if state.sources[number - 1].text]
    lines = []
    for number in sorted(sorted(standing, key=lambda number: -cited[number])[:most]):
        source = source_line(state.language, state.sources, number, None)
        key = "recap.cited" if cited[number] else "recap.not_cited"
        lines.append(Line(say(state.language, key, source=source.text, count=cited[number]), url=source.url))
    return [*lines, *_more(state, len(standing) - most)]


def _scores(state: DebateState, seqs: Sequence[int]) -> list[Line]:
    text, rubric = partial(say, state.language), state.preset.rubric
    if not (rubric and state.preset.judge):
        return []
    lines = []
    evaluations = [evaluation for seq in seqs if (evaluation := _event(state, seq, Evaluated)).scores]
    for evaluation in evaluations[-3:]:
        rounds = text("debate.rounds_judged", first=evaluation.first_round, last=evaluation.last_round)
        result = text(f"debate.{evaluation.verdict}", total=evaluation.total, best=rubric.best_total)
        lines.append(Line(text("debate.quote", name=rounds, text=result)))
        lines.append(Line(" · ".join(f"{c.name} {evaluation.scores[c.id]}" for c in rubric.criteria), "note"))
    return lines


def _more(state: DebateState, count: int) -> list[Line]:
    return [Line(say(state.language, "recap.more", count=count), "note")] if count > 0 else []


def _size(lines: Sequence[Line]) -> int:
    """The lines' length in a Discord message, with room for markup."""
    texts = sum(len(line.text) + len(_MAY_BE_ESCAPED.findall(line.text)) + 5 for line in lines)
    addresses = (len(quote(line.url, safe=ADDRESS_SIGNS, errors="replace")) for line in lines)
    return texts + sum(length + 10 for length in addresses if 0 < length <= LONGEST_LINK)


def _event(state: DebateState, seq: int, kind: type[E]) -> E:
    event = state.record(seq).event
    assert isinstance(event, kind)
    return event
