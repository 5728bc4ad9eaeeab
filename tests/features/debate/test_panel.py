import asyncio
import json

import pytest

from bot.core.errors import Fault, ModelError, MoothallError, SetupError
from bot.core.events import Passed
from bot.core.language import estimate_tokens
from bot.core.model import Reply, Usage
from bot.core.steps import Retracted, Sentence
from bot.engine.dependencies import Defaults
from bot.engine.discussions import Actor
from bot.features.debate.events import Evaluated
from bot.features.debate.service import Debates
from tests.standins.table import MIKA, REN, TOPIC, events, shown, turns

PANEL = ("promoter", "cautious", "moderator")


async def test_three_rounds_go_in_order_and_then_it_rests(table):
    state = await table.debate()
    assert turns(state) == [(number, speaker) for number in (1, 2, 3) for speaker in PANEL]
    assert [statement.invites for statement in state.statements] == [False] * 8 + [True]
    assert [record.event.kind for record in state.records[-2:]] == ["evaluation", "rested"]
    headings = [text.splitlines()[0] for text in shown(state)[1:10:3]]
    assert headings == ["Round 1 · Where things stand", "Round 2 · Rebut and dig in", "Round 3 · Propose"]


async def test_the_openings_are_written_at_once_and_blind(table):
    both = asyncio.Barrier(2)

    async def meet(request):
        await both.wait()
        return table.debater(request)

    table.model.script += [meet, meet]
    state = await table.debate(rounds=1)
    first, second, chair = table.model.requests
    assert "<statement" not in first.user + second.user
    assert all(statement.text in chair.user for statement in state.statements[:2])


async def test_an_opening_that_is_written_again_is_still_blind(table):
    table.model.script += [table.debater, ModelError(Fault.TIMEOUT, "scripted")]
    state = await table.debate(rounds=1)
    assert turns(state) == [(1, speaker) for speaker in PANEL]
    assert "<statement" not in table.model.requests[2].user


@pytest.mark.parametrize(
    ("topic", "is_framed"),
    [(TOPIC, False), ("remote work", True), ("学校でスマホを禁止すべきか", False), ("デジタル通貨", True)],
)
async def test_only_a_topic_that_is_no_yes_no_question_is_reworded(table, topic, is_framed):
    state = await table.debate(topic, rounds=1)
    assert len(table.model.requests) == 3 + is_framed
    assert (state.framed.motion != topic) == is_framed
    assert state.framed.position_against in table.model.requests[-2].user


async def test_a_framing_that_cannot_be_read_pauses(table):
    table.model.script += ["Sure!", '{"motion": "x"}']
    state = await table.debate("remote work")
    assert state.paused.cause.key == "errors.not_framed"
    assert len((await table.more()).statements) == 9


async def test_an_agent_remembers_its_last_three_beyond_the_history_depth(table):
    table.defaults = Defaults(history_depth=2)
    state = await table.debate(rounds=5)
    prompt = table.model.requests[-1].user
    remembered = [(s.round, s.speaker) for s in state.statements if s.text in prompt]
    assert remembered == [
        (2, "moderator"),
        (3, "moderator"),
        (4, "moderator"),
        (5, "promoter"),
        (5, "cautious"),
    ]


async def test_a_point_made_during_a_call_goes_to_the_next_statement(table):
    async def interrupted(request):
        await table.write("What about the cost?")
        return table.debater(request)

    table.model.script += [table.debater] * 3 + [interrupted]
    state = await table.debate(rounds=2)
    [seq] = state.contributions
    assert [statement.answers for statement in state.statements[3:5]] == [(), (seq,)]
    assert state.statements[3].seen < seq
    assert '<member by="Ren">What about the cost?</member>' in table.model.requests[4].user


@pytest.mark.parametrize(
    ("text", "replied_to", "speaker"),
    [
        ("Why?", "cautious", "cautious"),
        ("Why?", "evaluator", "moderator"),
        ("moderator, why?", "", "moderator"),
        ("Cautiously, I ask why", "", "promoter"),
    ],
)
async def test_a_resting_debate_answers_with_the_agent_addressed(table, text, replied_to, speaker):
    await table.debate(rounds=1)
    state = await table.say(text, addressee=replied_to)
    assert turns(state)[3:] == [(0, speaker)]
    assert state.status == "resting"


async def test_a_burst_is_answered_together_and_none_of_it_dropped(table):
    await table.debate(rounds=1)
    async with table.service.held(table.id):
        for number in range(5):
            await table.write(f"Point {number}")
    state = await table.settled()
    assert [len(statement.answers) for statement in state.statements[3:]] == [3, 2]
    assert not state.pending


async def test_stopping_lists_what_was_not_answered(table):
    await table.debate(rounds=1)
    await table.service.discussions.pause(table.id, Actor(MIKA))
    await table.write("And the cost?")
    await table.service.discussions.stop(table.id, Actor(MIKA))
    assert shown(await table.settled())[-2] == "Mika ended the debate.\nNot answered:\nRen: And the cost?"


async def test_a_model_that_only_agrees_is_redirected_once_and_then_the_debate_ends(table):
    table.model.script += [table.debater] * 3
    table.model.respond = "Agreed, thanks"
    state = await table.debate()
    first, second = [request for request in table.model.requests[3:] if not request.schema]
    assert "only agreed" in second.user and "only agreed" not in first.user
    assert len(state.statements) == 3
    assert "Promoter only agreed or repeated itself" in shown(state)[-2]


async def test_a_repeated_statement_is_written_again(table):
    table.model.script += ["Libraries can lend laptops to pupils overnight."] * 3
    table.model.script[1] = table.debater
    state = await table.debate(rounds=1)
    assert len({statement.text for statement in state.statements}) == 3
    assert len(table.model.requests) == 4


async def test_an_empty_reply_is_retried_once_and_never_becomes_speech(table):
    table.model.script += [table.debater] * 2 + [ModelError(Fault.EMPTY, "scripted"), "Moderator:"]
    state = await table.debate(rounds=1)
    assert (len(state.statements), state.paused.cause.key) == (2, "models.empty")


async def test_a_blocked_answer_is_reported_with_the_point_and_the_debate_goes_on(table):
    await table.debate(rounds=1)
    table.model.script.append(ModelError(Fault.BLOCKED, "scripted", detail="SAFETY"))
    state = await table.say("Something awkward")
    assert len(events(state, Passed)) == 1
    assert shown(state)[-1].endswith("Not answered:\nRen: Something awkward")
    assert len((await table.more(1)).statements) == 6


async def test_a_small_window_keeps_the_motion_the_side_and_the_newest_point(table):
    table.use_model(context_tokens=4096)
    page = " ".join(f"Universities tried AI tools in exams at campus number {n}." for n in range(3000))
    await table.debate(rounds=4, readings=[page])
    point = "Please consider " + "commuting students " * 200 + "to the very end"
    await table.say(point)
    for request in table.model.requests:
        assert estimate_tokens(request.system + request.user) + request.max_tokens <= 4096
    last = table.model.requests[-1]
    assert point in last.user
    assert TOPIC in last.user and "Your position, which you keep: It should be so." in last.user


async def test_a_window_that_the_server_names_is_learned(table):
    table.defaults = Defaults(history_depth=30)
    await table.debate(rounds=8)
    table.model.script.append(ModelError(Fault.TOO_LONG, "scripted", context_tokens=1200))
    state = await table.more(1)
    refused, *later = table.model.requests[-5:-1]
    assert len(state.statements) == 27
    assert all(
        estimate_tokens(r.system + r.user) < 1200 < estimate_tokens(refused.system + refused.user)
        for r in later
    )


async def test_code_adds_up_the_scores_and_a_poor_total_reveals_thinking(table):
    def lenient(request):
        if "problem" in json.dumps(request.schema) and TOPIC in request.user:
            scores = {"specificity": 2, "response": 2, "feasibility": 3, "depth": 2}
            return (
                f"```json\n{json.dumps(scores | {'total': 18, 'verdict': 'good', 'problem': 'Vague.'})}\n```"
            )
        return table.debater(request)

    table.model.respond = lenient
    state = await table.debate(rounds=5)
    assert "9/20 · needs improvement" in shown(state)[10]
    assert [statement.round for statement in state.statements if statement.reasons] == [4, 4, 4]


@pytest.mark.parametrize(
    ("scores", "verdict"),
    [((4, 4, 4, 4), "good"), ((4, 4, 4, 3), "needs_improvement"), ((4, 9, 4, 4), "not_scored")],
)
async def test_verdicts(table, scores, verdict):
    table.debater.scores = scores
    state = await table.debate()
    assert state.last_evaluation.verdict == verdict
    assert state.thinking_rounds == ({4} if verdict == "needs_improvement" else set())


async def test_a_judge_that_scores_everything_alike_is_checked_once_and_triggers_nothing(table):
    table.debater.can_judge = False
    await table.debate()
    await table.service.close()
    table.open_service()
    await table.say("What about the cost?")
    state = await table.more()
    assert [evaluation.verdict for evaluation in events(state, Evaluated)] == ["judge_unreliable"] * 2
    assert sum(request.schema is not None for request in table.model.requests) == 2
    assert "Members' points answered 1 of 1" in shown(state)[-2]
    assert not state.thinking_rounds


async def test_thinking_asked_for_while_a_round_is_being_written_is_shown_in_that_round(table):
    writing = asyncio.Event()

    async def hang(request):
        writing.set()
        await asyncio.Event().wait()

    table.model.script += [table.debater] * 3 + [hang]
    await table.begin(rounds=2)
    await writing.wait()
    assert await table.service.of(Debates).reveal_thinking(table.id, REN) == (2, True)
    assert [bool(statement.reasons) for statement in (await table.settled()).statements] == [False] * 3 + [
        True
    ] * 3


async def test_thirty_rounds_is_the_most(table):
    await table.debate(rounds=29)
    assert (await table.more()).rounds_done == 30
    with pytest.raises(MoothallError, match="last_round"):
        await table.more()


async def test_an_english_only_model_declines_japanese_before_any_call(table):
    table.use_model(english_only=True)
    with pytest.raises(SetupError, match="english_only"):
        await table.debate("学校でスマホを禁止すべきか")
    assert not table.model.requests


@pytest.mark.parametrize(
    ("topic", "options", "language"),
    [
        ("remote work", {"language": "ja"}, "ja"),
        ("remote work", {"locale": "ja"}, "en"),
        ("AIと教育", {}, "ja"),
        ("AI", {"locale": "ja"}, "ja"),
    ],
)
async def test_language_is_the_option_else_the_topics_else_the_servers(table, topic, options, language):
    state = await table.debate(topic, rounds=1, **options)
    assert (state.language, state.preset.speakers[0].name) == (
        language,
        {"en": "Promoter", "ja": "推進派"}[language],
    )


async def test_streamed_sentences_add_up_to_the_statement_and_a_cut_stream_is_taken_back(table, monkeypatch):
    table.output.streams = True
    await table.debate(rounds=1)
    table.output.signals.clear()
    whole = table.model.complete

    async def cut_once(request, on_text, on_reading):
        monkeypatch.setattr(table.model, "complete", whole)
        on_text("Libraries can lend laptops overnight. And then ")
        raise ModelError(Fault.CUT, "scripted")

    monkeypatch.setattr(table.model, "complete", cut_once)
    table.model.script.append(
        Reply("Towns can fund shared licences. Nobody then pays alone. But the", Usage(), True)
    )
    state = await table.say("And the cost?")
    pieces = [getattr(s, "text", None) for s in table.output.signals if isinstance(s, Sentence | Retracted)]
    assert pieces == [
        "Libraries can lend laptops overnight.",
        None,
        "Towns can fund shared licences.",
        " Nobody then pays alone.",
    ]
    assert state.statements[-1].text == "".join(pieces[2:]) + " […]"
