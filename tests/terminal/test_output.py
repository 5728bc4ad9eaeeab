import json

import pytest

from bot.core.events import Record
from bot.core.steps import Idle, Retracted, Sentence, Turn, Working
from bot.features.debate.state import DebateState
from bot.terminal.output import TerminalOutput
from bot.terminal.screen import Screen, print_json
from bot.views.post import notice
from tests.store.samples import PRESET, opened, said, spoke

TURN = Turn(PRESET.speakers[0], 1, ())


@pytest.fixture
def state():
    return DebateState("d", Record(1, 0, opened()))


@pytest.fixture
def output():
    return TerminalOutput(as_json=False, interactive=True, pace=0)


async def show(output, state, event):
    state.apply(record := Record(state.last_seq + 1, 0, event))
    await output.show(state, record, False)


def printed(capsys):
    lines = (line.strip() for line in capsys.readouterr().out.splitlines())
    return [line for line in lines if line and not line.startswith("Round")]


async def test_a_typed_line_waits_for_the_statement_and_the_prompt_says_so(output, state, capsys):
    output.signal(state, Working(0))
    assert "writing" in output.hint()
    output.signal(state, Sentence(TURN, "One."))
    await show(output, state, said("Why?"))
    assert "Heard" in output.hint()
    output.signal(state, Idle())
    await show(output, state, spoke("One. Two."))
    assert printed(capsys) == ["Promoter", "One.", "Two.", "蓮", "Why?"]
    assert output.hint() == ""


async def test_after_an_answer_to_a_command_the_speaker_is_named_again(output, state, capsys):
    output.signal(state, Sentence(TURN, "One."))
    output.answer(notice("Status"))
    await show(output, state, spoke("One. Two. Three."))
    assert printed(capsys) == ["Promoter", "One.", "Status", "Promoter", "Two.", "Three."]


async def test_a_retracted_start_is_marked(output, state, capsys):
    output.signal(state, Sentence(TURN, "Wrong."))
    output.signal(state, Retracted())
    await show(output, state, spoke("Right."))
    assert printed(capsys) == ["Promoter", "Wrong.", "[…]", "Promoter", "Right."]


def test_text_stays_text(capsys):
    Screen().say("[bold]a[/bold] :smile: \x1b[2J\x9b\x07b")
    assert capsys.readouterr().out == "[bold]a[/bold] :smile: [2Jb\n"


def test_a_json_line_is_one_line_for_every_reader(capsys):
    print_json(line := {"text": "a\nb\x85c\u2028d\u2029e\f日本語"})
    assert [json.loads(text) for text in capsys.readouterr().out.splitlines()] == [line]
