"""What the speakers are given to read, and how the question shapes the debate."""

import json
from itertools import takewhile

import pytest

from bot.core.language import estimate_tokens
from bot.core.sources import Document
from bot.core.spending import DEFAULT_CAPS
from bot.engine.discussions import Actor
from bot.features.debate.events import Evaluated
from bot.features.debate.service import Debates, Participation
from tests.standins.table import MIKA, REN, events, shown

ARTICLE = "\f".join(
    "\n".join(
        f"Paragraph {page}{n} tells how the hedges near gate {n} were trimmed that year." for n in range(40)
    )
    for page in "abc"
)
FACT = "Universities that allow AI tools in exams must lend a laptop to each candidate."
BOOK = "\n".join(
    f"Chapter {n}\n"
    + "\n".join(
        f"The garden committee met on day {n}-{day} to discuss, at great length, the state of the hedges."
        for day in range(100)
    )
    + f"\n{FACT}" * (n == 17)
    for n in range(20)
)


def shared_start(texts):
    return "".join(
        column[0] for column in takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))
    )


def prompts(table):
    return [
        request.system + request.user
        for request in table.model.requests
        if "high street" not in request.user and "Bananas" not in request.user
    ]


async def finish(table):
    await table.service.discussions.stop(table.id, Actor(MIKA))
    return await table.settled()


async def test_everyone_gets_the_whole_reading_first_in_order_with_its_pages_and_dates(table):
    await table.debate(rounds=1)
    await table.service.discussions.add_reference(
        table.id, REN, Document("Hedges", ARTICLE, date="2019-11-18")
    )
    table.model.requests.clear()
    state = await table.more(2)
    await table.say("Who trims them?")
    header = await table.store.catalogue.header(table.id)
    await table.service.of(Participation).feedback(header, await table.settled(), REN)
    await finish(table)
    fields = {next(iter(request.schema["properties"])) for request in table.model.requests if request.schema}
    assert fields == {"good_point", "best_point", "reason", "agreed"}
    shared = shared_start(prompts(table))
    pages = "\n".join(f"(p. {n})\n{page}" for n, page in enumerate(ARTICLE.split("\f"), 1))
    assert f'<source n="1" title="Hedges" date="2019-11-18">\n{pages}\n</source>' in shared
    assert "Today is 20" in shared
    assert any("Every speaker has read the whole reading." in post for post in shown(state))


@pytest.mark.parametrize("reading", [ARTICLE, ARTICLE[:6000], BOOK], ids=["article", "short", "book"])
async def test_three_quarters_of_a_debates_prompts_can_be_cached(table, reading):
    await table.debate(readings=[reading])
    await finish(table)
    texts = prompts(table)
    cached = sum(
        max(len(shared_start((text, each))) for each in texts[:n]) for n, text in enumerate(texts) if n
    )
    assert cached >= 0.75 * sum(map(len, texts))


async def test_a_longer_reading_is_given_as_its_outline_and_best_passages_in_order(table):
    table.use_model(reading_tokens=3000)
    state = await table.debate(rounds=1, readings=[BOOK])
    shared = shared_start(prompts(table))
    assert "Outline: Chapter 0 | " in shared and len(shared) < 3000 * 4
    assert shared.index("day 0-1 ") < shared.index("day 0-2 ") < shared.index(FACT)
    assert "gets its outline and the passages" in shown(state)[1]


async def test_a_members_question_brings_passages_that_the_shared_reading_lacks(table):
    await table.debate(
        rounds=1,
        readings=[f"{BOOK}\nThe orchard harvest was late again, and the ferry could not sail that October."],
    )
    assert "orchard harvest" not in table.model.requests[0].user
    await table.say("What about the ferry?")
    assert "orchard harvest" in table.model.requests[-1].user


async def test_a_japanese_debate_finds_its_passages_in_an_english_reading_by_one_translation(table):
    table.model.script.append(json.dumps({"text_1": "Should universities allow AI tools in exams?"}))
    await table.debate("大学は試験で生成ツールを認めるべきか", rounds=1, readings=[BOOK])
    translation, *turns = table.model.requests
    assert "into English" in translation.system and len(turns) == 3
    assert all(FACT in turn.user for turn in turns)


@pytest.mark.parametrize("streams", [False, True])
async def test_a_translated_quotation_is_shown_with_the_original_passage(table, streams):
    table.output.streams = streams
    await table.debate("大学は試験で生成ツールを認めるべきか", rounds=1, readings=[FACT])
    reply = "費用は大学が持ちます。資料は「受験者全員にパソコンを貸さねばならない」[1]と述べています。"
    table.model.script += [reply, json.dumps({"text_1": "must lend a laptop to every candidate"})]
    state = await table.say("費用は？")
    assert state.statements[-1].text == reply.replace("[1]", "[1 ⇄]")
    assert shown(state)[-1].endswith(f"原文とみられる箇所：“{FACT}”")


async def test_an_academic_question_is_argued_as_asked_and_scored_without_proposals(table):
    sides = {"position_for": "Tariffs protect jobs.", "position_against": "Tariffs do not protect jobs."}
    table.model.positions = lambda request: json.dumps(
        sides | {"motion": "Our town should lobby for tariffs"}
    )
    state = await table.debate("Do tariffs protect jobs?")
    posts = shown(state)
    assert (
        posts[0].startswith("Do tariffs protect jobs?")
        and "Cautious: Tariffs do not protect jobs." in posts[0]
    )
    assert posts[7].startswith("Round 3 · What would settle it")
    assert "Weighing evidence 4" in posts[10] and "No proposal" not in table.model.requests[-1].user
    assert "Good point: The pharmacy is named.\nMain problem: Nobody names a cost." in posts[10]
    assert "feasibility" in events(state, Evaluated)[0].scores
    assert all("propose no policies" in request.user for request in table.model.requests[:9])


async def test_a_yes_no_question_goes_on_when_its_positions_cannot_be_read(table):
    table.model.positions = lambda request: "Sure!"
    assert len((await table.debate(rounds=1)).statements) == 3


@pytest.mark.parametrize(
    ("level", "words"), [("school", "everyday words"), ("university", "field's own terms")]
)
async def test_the_level_sets_the_vocabulary(table, level, words):
    state = await table.debate(rounds=1, level=level)
    assert all(words in request.user for request in table.model.requests)
    assert f"Level: {level}" in shown(state)[0]


async def test_an_order_to_a_speaker_replaces_its_routine(table):
    await table.debate(rounds=1, readings=[FACT])
    await table.service.of(Debates).order(table.id, Actor(MIKA), "Moderator, only chair and fact-check")
    await table.more(1)
    debater, chair = (request.user.rpartition("\nYou are ")[2] for request in table.model.requests[-2:])
    assert chair.endswith("- Moderator, only chair and fact-check")
    assert not any(demand in chair for demand in ("agreed", "overlooked", "sharp question", "exact words"))
    assert "Round 2" in debater


async def test_a_lean_model_speaks_in_its_own_words_and_is_shown_only_what_it_answers(table):
    table.use_model(lean=True, weak_in_japanese=True)
    state = await table.debate(rounds=2, readings=[FACT])
    assert not any(request.guide.prefill or "<statement" in request.user for request in table.model.requests)
    claim, rebuttal = (request.user for request in table.model.requests[4:6])
    assert not any(statement.text in claim for statement in state.statements)
    assert state.statements[3].text.partition(". ")[0] in rebuttal
    assert [statement.text in rebuttal for statement in state.statements[:3]] == [False, True, False]
    assert FACT in rebuttal and "Write the question alone" in table.model.requests[3].user
    assert (
        "日本語向けに訓練されていません"
        in shown(await table.debate("学校でスマホを禁止すべきか", rounds=1))[0]
    )


async def test_a_lean_model_answers_its_opponents_claim_and_not_its_own_view_restated(table):
    table.use_model(lean=True)
    claim = "Marking becomes guesswork when nobody can tell whose work an essay is."
    restated = "You hope that universities should allow AI tools because every modern office uses them."
    table.model.script += ["Offices use these tools daily, so exams should too.", f"{restated} {claim}"]
    await table.debate(rounds=2)
    rebuttal = table.model.requests[5].user
    assert claim in rebuttal and restated not in rebuttal


async def test_the_recaps_best_argument_is_an_argument_and_its_empty_parts_share_the_last_line(table):
    argument = (
        'Offices use these tools daily, so exams without them test "a way of working that no employer wants".'
    )
    table.model.script.append(f"Tom, I can't open that link. {argument} Who would hire on that?")
    await table.debate(rounds=1)
    table.model.respond = "I cannot say."
    recap = shown(await finish(table))[-1].splitlines()
    assert f"For · Promoter: {argument}" in recap
    assert recap[-1].startswith("This recap has no summary, no verdict, no scores.")
    assert not {"Scores", "Who argued better", "Agreed"} & set(recap)


async def test_three_rounds_on_twenty_pages_cost_a_fifth_of_the_default_cap_at_most(table):
    table.use_model(context_tokens=1_000_000)
    pages = "\f".join(BOOK[start : start + 3000] for start in range(0, 60_000, 3000))
    await table.debate(readings=[pages])
    await finish(table)
    texts = prompts(table)
    assert len(texts) == 13 and all("in full" in text for text in texts)
    # The default model's price for input, with no discount for the cache.
    assert sum(map(estimate_tokens, texts)) * 0.30 / 1e6 < DEFAULT_CAPS.debate_cost / 5
