"""The judge's card."""

from functools import partial

from bot.core.events import Evaluated
from bot.formats.rounds.state import DebateState
from bot.views.post import Card, Line, Post
from bot.views.strings import say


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
