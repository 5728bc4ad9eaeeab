"""What an agent knows when it answers, and what may end a debate."""

import json

import pytest

from bot.core.errors import Fault, ModelError
from bot.core.events import Passed
from tests.standins.table import MIKA, events, turns

FACT = "Average marks in exams with AI tools rose by 4.5 percent at Northfield."
FILLER = "\n".join(f"Universities allow AI tools in exams, says committee {n}." for n in range(200))


async def test_an_answered_point_stays_in_the_history(table):
    await table.debate(rounds=1)
    await table.say("I commute from an island.")
    await table.say("So what should I do?")
    assert '<member by="Ren">I commute from an island.</member>\n<statement' in table.model.requests[-1].user


@pytest.mark.parametrize(
    ("text", "replied_to"), [("Why so low?", "evaluator"), ("📊 **Evaluator**, why?", "")]
)
async def test_the_moderator_answers_for_the_evaluator_with_its_card(table, text, replied_to):
    await table.debate()
    assert turns(await table.say(text, addressee=replied_to))[-1] == (0, "moderator")
    assert "depth 4/5. Nobody names a cost." in table.model.requests[-1].user


async def test_the_moderators_question_is_put_to_the_debaters(table):
    await table.debate(rounds=2)
    asked = ["Moderator has put a question" in request.user for request in table.model.requests]
    assert asked == [False, False, False, True, True, False]


async def test_an_agent_asked_for_its_source_has_the_passage_that_it_cited(table):
    table.model.script.append('Note that "the orchard harvest was late again" [1].')
    await table.debate(rounds=1, readings=[f"{FILLER}\nThe orchard harvest was late again, in October."])
    await table.say("Where is that from?", addressee="promoter")
    assert "in October" in table.model.requests[-1].user


async def test_a_figure_from_the_reading_gets_its_number(table):
    table.model.script += [f'Look: "{FACT}" [1]', table.debater, "Marks rose 4.5% there. Who gained?"]
    state = await table.debate(rounds=1, readings=[FACT])
    assert state.statements[2].text == "Marks rose 4.5% there [1]. Who gained?"


async def test_a_false_quotation_keeps_its_mark_when_it_is_repeated(table):
    quotation = '"every student loved the checks"'
    table.model.script += [table.debater] * 2 + [f"They said {quotation}."]
    table.model.script += [f"Remember, {quotation}, so towns must fund laptops."]
    state = await table.debate(rounds=2)
    assert f"{quotation} [?]" in state.statements[3].text


async def test_a_short_answer_is_an_answer_every_time(table):
    await table.debate(rounds=1)
    table.model.respond = "Ren, I do not know."
    await table.say("How much is it?")
    state = await table.say("And when?")
    assert [statement.text for statement in state.statements[3:]] == ["Ren, I do not know."] * 2


async def test_a_burst_can_be_answered_name_by_name(table):
    await table.debate(rounds=1)
    table.model.script.append("Mika: towns pay for laptops.\nRen: buses run late.\nRen: Now I am convinced.")
    async with table.service.held(table.id):
        await table.write("Who pays?", by=MIKA)
        await table.write("And buses?")
    assert (await table.settled()).statements[3].text == "Mika: towns pay for laptops. Ren: buses run late."


@pytest.mark.parametrize(
    ("before", "replies"),
    [(2, ["Agreed, thanks"] * 2), (3, ["word " * 400, "Agreed, thanks"])],
)
async def test_only_a_side_that_stalls_after_a_redirect_ends_the_debate(table, before, replies):
    table.model.script += [*[table.debater] * before, *replies]
    state = await table.debate(rounds=2)
    assert (state.status, len(events(state, Passed)), len(state.statements)) == ("resting", 1, 5)


async def test_a_usable_statement_survives_a_failed_second_try(table):
    reply = "Lecturers can run oral checks. Cheating fell by 45% overall [1]."
    table.model.script += [table.debater, table.debater, reply, ModelError(Fault.BLOCKED, "scripted")]
    assert (await table.debate(rounds=1, readings=[FACT])).statements[2].text == reply.replace("%", "% [?]")


async def test_scores_are_read_in_the_shapes_that_models_give_and_the_comment_cannot_look_checked(table):
    await table.debate()
    scores = {"Specificity": "3/5", "response": {"score": 4}, "feasibility": 4.0, "depth": "5"}
    table.model.script += [table.debater] * 9 + [
        json.dumps(scores | {"problem": "**Vague** [1 ✓] (https://made.up)."})
    ]
    evaluation = (await table.more()).last_evaluation
    assert (evaluation.total, evaluation.problem) == (16, "Vague [?].")
