"""Whatever members do, and whenever, the format keeps its promises."""

import asyncio
import contextlib
from functools import cache

from hypothesis import given
from hypothesis import strategies as st

from bot.adapters.presets import PresetFiles
from bot.core.controls import pause
from bot.core.errors import MoothallError
from bot.core.events import Contributed, Record, Resumed, Statement
from bot.core.feature import next_step, replay
from bot.core.steps import Announce, Speak
from bot.features.debate import controls, rules
from bot.features.debate.controls import hear
from bot.features.debate.events import (
    Evaluated,
    Framed,
    Judged,
    LeftOver,
    Measures,
    Opened,
    Searched,
    Summarised,
)
from bot.features.debate.rules import Compare, Evaluate, FindSources, Frame, Summarise
from bot.features.debate.state import DebateState


@cache
def preset(name):
    return asyncio.run(PresetFiles().preset(name, "en"))


def results(state, step):
    match step:
        case Frame():
            return [Framed(motion="m", position_for="f", position_against="a")]
        case FindSources():
            return [Searched(speaker=speaker.id, round=step.round, query="q") for speaker in step.speakers]
        case Speak():
            return [
                Statement(
                    speaker=t.speaker.id, round=t.round, text="t", answers=t.answers, seen=state.last_seq
                )
                for t in step.turns
            ]
        case Evaluate():
            measures = Measures(repetition=0, points=0, points_answered=0)
            return [
                Evaluated(
                    first_round=step.first_round,
                    last_round=step.last_round,
                    verdict="good",
                    measures=measures,
                )
            ]
        case Compare():
            return [Judged(outcome="too_close")]
        case Summarise():
            return [Summarised()]
        case Announce():
            return [step.event]
    return []


def log(state, events):
    for event in events:
        expected = state.status_after(event)
        state.apply(Record(state.last_seq + 1, 0, event))
        assert state.status == expected


ACTIONS = {
    "step": lambda state: results(state, next_step(state)),
    "write": lambda state: [Contributed(text="a point")],
    "flood": lambda state: [Contributed(text=f"point {state.last_seq + n}") for n in range(15)],
    "reply": lambda state: [Contributed(text="why?", addressee=state.preset.cast[-1].id)],
    "chair": lambda state: [hear(state, Contributed(text="cost"), True)],
    "pause": lambda state: [pause(state, None)],
    "stop": lambda state: [rules.end(state, None)],
    "continue": lambda state: [controls.resume(state, None, None)],
    "extend": lambda state: [controls.resume(state, None, 14)],
}


@given(
    st.sampled_from(["panel", "oxford", "roundtable"]),
    st.lists(st.sampled_from([*ACTIONS, *["step"] * 9]), max_size=60),
)
def test_every_turn_is_taken_once_and_every_point_answered_once(name, actions):
    opened = Opened(topic="t", language="en", preset=preset(name), rounds=2, history_depth=6, search=("s",))
    state = DebateState("id", Record(1, 0, opened))
    for action in actions:
        with contextlib.suppress(MoothallError):
            log(state, ACTIONS[action](state))
    log(state, [Resumed(rounds=min(state.rounds + 1, 30))])
    for _ in range(400):
        log(state, results(state, next_step(state)))
    assert (next_step(state), state.status) == (None, "resting")
    in_turn = [(statement.round, statement.speaker) for statement in state.statements if statement.round]
    assert in_turn == [(n + 1, speaker.id) for n in range(state.rounds) for speaker in state.preset.speakers]
    answered = [seq for statement in state.statements for seq in statement.answers]
    listed = [
        seq for record in state.records if isinstance(record.event, LeftOver) for seq in record.event.points
    ]
    assert sorted(answered + listed) == list(state.contributions)
    assert not any(state.contributions[seq].addressee for seq in listed)
    assert vars(replay("id", state.records)) == vars(state)


@given(
    st.lists(
        st.tuples(st.sampled_from(["promoter", "cautious", "moderator", ""]), st.integers(0, 3)),
        min_size=40,
        max_size=60,
    )
)
def test_however_much_members_ask_an_agent_that_is_due_is_at_most_the_third_to_speak(messages):
    opened = Opened(topic="t", language="en", preset=preset("panel"), rounds=30, history_depth=6)
    state = DebateState("id", Record(1, 0, opened))
    for addressee, count in messages:
        log(
            state, [Contributed(text=f"why {state.last_seq + n}?", addressee=addressee) for n in range(count)]
        )
        log(state, results(state, next_step(state))[:1])
    order = "".join("T" if statement.round else "a" for statement in state.statements)
    assert "T" in order and "aaa" not in order


def test_at_rest_a_question_does_not_wait_behind_older_points_to_the_room():
    state = DebateState(
        "id",
        Record(1, 0, Opened(topic="t", language="en", preset=preset("panel"), rounds=1, history_depth=6)),
    )
    while next_step(state):
        log(state, results(state, next_step(state)))
    log(
        state,
        [
            *(Contributed(text=f"point {n}") for n in range(9)),
            Contributed(text="why?", addressee="moderator"),
        ],
    )
    assert next_step(state).turns[0].speaker.id == "moderator"
