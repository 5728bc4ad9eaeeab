"""The vote's buttons, and its result as a small chart in text, which reads the same everywhere."""

from collections import Counter
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from bot.core.events.closing import Tally
from bot.core.events.participation import STANCES, Ballot, Stance
from bot.formats.rounds.votes import FEWEST_SHOWN
from bot.views.post import Button, Line
from bot.views.strings import say

_SQUARES = {"agree": "🟦", "disagree": "🟥", "unsure": "⬜"}
_WIDTH = 10


def vote_buttons(language: str, ballot: Ballot) -> tuple[Button, ...]:
    return tuple(
        Button("vote", say(language, f"votes.{stance}"), argument=f"{ballot}:{stance}", row=0)
        for stance in STANCES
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
