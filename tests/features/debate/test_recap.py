import asyncio
import json

import pytest

from bot.core.errors import CapError, Fault, ModelError
from bot.core.events import Ended, Paused, Statement
from bot.engine.discussions import Actor
from bot.engine.outbox import PlaceClosed, PlaceGone
from bot.features.debate.events import Judged, Recapped, Summarised
from bot.features.debate.service import Debates
from bot.views.posts import json_line
from tests.standins.table import MIKA, REN, events, shown

READING = "Exams with AI tools were tried at one college. Most staff said that marking became much harder."


async def finish(table):
    await table.service.discussions.stop(table.id, Actor(MIKA))
    return await table.settled()


def recap_of(state):
    assert isinstance(state.records[-1].event, Recapped)
    return json_line(state, state.records[-1])


def asking_for(table, field):
    return [r for r in table.model.requests if field in (r.schema or {}).get("properties", ())]


def answer(table, field, *replies):
    """Requests for that field get these replies in turn, and the last from then on."""
    replies = list(replies)

    def respond(request):
        if field not in (request.schema or {}).get("properties", ()):
            return table.debater(request)
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        return json.dumps(reply) if isinstance(reply, dict) else reply

    table.model.respond = respond


async def test_a_finished_debate_ends_with_a_recap_whose_counts_come_from_the_log(table):
    await table.debate(readings=[READING])
    await table.say("What about students who cannot pay?")
    await table.service.discussions.pause(table.id, Actor(MIKA))
    await table.write("And who marks them?")

    state = await finish(table)

    recap = recap_of(state)
    assert (recap["kind"], recap["rounds"], recap["statements"]) == ("recap", 3, 10)
    assert (recap["agreed"], recap["disputed"]) == ("Fairness matters.", "Who pays.")
    assert recap["questions"] == ["Who checks?"]
    answered, unanswered = recap["points"]
    assert answered["seq"] in state.record(answered["answer"]).event.answers
    assert (unanswered["text"], unanswered["answer"]) == ("And who marks them?", None)
    assert recap["sources"] == [{"source": 1, "title": "Reading 1", "url": "https://read.test/1", "cited": 0}]
    assert {side: state.record(best["seq"]).event.speaker for side, best in recap["best"].items()} == {
        "for": "promoter",
        "against": "cautious",
    }
    assert recap["vote"] is None
    for words in ("Answered: 1 of 2", "Not answered · Ren: And who marks them?", "Rounds 1–3: 16/20"):
        assert words in shown(state)[-1]


async def test_the_verdict_is_asked_in_both_orders_with_every_name_hidden(table):
    table.model.script += [
        "Cautious forgets that Moderator marks essays by hand.",
        "Promoter ignores the harm done.",
    ]
    await table.debate(rounds=1)

    state = await finish(table)

    straight, swapped = asking_for(table, "better")
    assert straight.user.index("forgets") < straight.user.index("ignores")
    assert swapped.user.index("ignores") < swapped.user.index("forgets")
    assert "my opponent forgets that another speaker marks" in straight.user
    for name in ("Promoter", "Cautious", "Moderator"):
        assert name not in straight.system + straight.user + swapped.user
    assert events(state, Judged) == [Judged(outcome="for", reason="Promoter is concrete.")]


@pytest.mark.parametrize(
    ("letters", "outcome"), [("AB", "for"), ("BA", "against"), ("AA", "too_close"), ("BB", "too_close")]
)
async def test_a_side_wins_only_in_both_orders(table, letters, outcome):
    table.model.script += ["Tools help the slow writer.", "Cheating would spread widely."]
    await table.debate(rounds=1)

    def respond(request):
        if "better" not in request.schema["properties"]:
            return table.debater(request)
        is_swapped = request.user.index("Cheating") < request.user.index("Tools help")
        return json.dumps({"reason": "", "better": letters[is_swapped]})

    table.model.respond = respond
    assert recap_of(await finish(table))["verdict"] == outcome


async def test_a_judge_that_failed_its_check_is_not_asked(table):
    table.debater.can_judge = False
    await table.debate()

    state = await finish(table)

    assert recap_of(state)["verdict"] == "not_judged"
    assert "This recap has no verdict, no scores. This model could not tell" in shown(state)[-1]
    assert not asking_for(table, "better")


@pytest.mark.parametrize(
    "failure", ["I cannot say.", ModelError(Fault.BLOCKED, "m"), ModelError(Fault.UNREACHABLE, "m")]
)
async def test_the_recap_comes_whatever_the_model_does(table, failure):
    await table.debate()
    table.model.respond = lambda request: failure

    state = await finish(table)

    recap = recap_of(state)
    assert (recap["verdict"], recap["agreed"], state.paused) == ("not_judged", None, None)
    assert set(recap["best"]) == {"for", "against"}
    assert "Chosen by rule" in shown(state)[-1]


async def test_a_cap_is_named_in_the_recap(table, monkeypatch):
    await table.debate()

    async def refuse(*_):
        raise CapError("debate_calls", 12)

    monkeypatch.setattr(table.store.ledger, "reserve", refuse)
    assert shown(await finish(table))[-1].count("12") == 1


async def test_a_stop_in_mid_course_spends_nothing_more(table):
    hanging = asyncio.Event()

    async def hang(request):
        hanging.set()
        await asyncio.Event().wait()

    table.model.script += [table.debater, table.debater, "Both want fairness. Who would pay for it?", hang]
    await table.begin()
    await hanging.wait()

    state = await finish(table)

    assert len(table.model.requests) == 4
    assert recap_of(state)["questions"] == ["Who would pay for it?"]
    assert "stopped before its rounds were done" in shown(state)[-1]


async def test_a_model_supplies_no_link_and_no_unmarked_figure_of_its_own(table):
    await table.debate(rounds=1)
    answer(
        table,
        "agreed",
        {
            "agreed": "Fairness matters [1 ✓] (https://made.up/x). In all, 73% of members agreed.",
            "disputed": "Who pays.",
            "questions": ["Is 41% enough?", 7, "Who checks?"],
            "best_for": 2,
            "best_against": 999,
        },
    )

    state = await finish(table)

    [summary] = events(state, Summarised)
    assert (summary.agreed, summary.questions) == (
        "Fairness matters [?]. In all, 73% [?] of members agreed.",
        ("Is 41% enough?", "Who checks?"),
    )
    assert not summary.best_by_model
    assert [state.record(seq).event.speaker for seq in summary.best.values()] == ["promoter", "cautious"]


async def test_a_small_model_only_completes_two_sentences(table):
    await table.debate(rounds=1)
    table.use_model(small=True)
    table.debater.can_judge = False
    table.model.respond = lambda r: f"{r.guide.prefill} marks are fair." if r.guide else table.debater(r)
    table.open_service()

    recap = recap_of(await finish(table))

    assert recap["disputed"] == "They still disagree about whether marks are fair."
    assert not asking_for(table, "agreed")


async def test_a_roundtable_has_no_verdict_and_no_sides(table):
    await table.debate(preset="roundtable")

    recap = recap_of(await finish(table))

    assert (recap["verdict"], recap["best"], recap["agreed"]) == (None, {}, "Fairness matters.")


async def test_a_recap_in_japanese(table):
    await table.debate("学校でスマホを禁止すべきか")

    text = shown(await finish(table))[-1]

    assert "合意した点\n公平さは大切です。" in text
    assert "派が具体的です" in text


async def test_continuing_cancels_the_wrap_up_and_a_later_end_has_its_own_recap(table):
    await table.debate(rounds=1)
    asked = asyncio.Event()

    async def hang(request):
        asked.set()
        await asyncio.Event().wait()

    table.model.script.append(hang)
    await table.service.discussions.stop(table.id, Actor(MIKA))
    await asked.wait()

    state = await table.more(1)
    assert (state.status, events(state, Judged)) == ("resting", [])
    assert recap_of(await finish(table))["rounds"] == 2


@pytest.mark.parametrize("reason", [PlaceClosed("discord.locked"), PlaceGone("discord.thread_deleted")])
async def test_a_closed_thread_stops_the_wrap_up(table, reason):
    await table.debate(rounds=1)
    asked = len(table.model.requests)

    async with table.service.held(table.id):
        await table.service.discussions.stop(table.id, Actor(MIKA))
        await table.service.shut_out(table.id, reason)
    state = await table.settled()

    assert (state.status, len(table.model.requests)) == ("ended", asked)


async def test_erasure_reaches_the_recap(table):
    await table.debate(rounds=1)
    await table.say("My brother Taro failed his chemistry exam twice last winter.")
    answer(
        table, "agreed", {"agreed": "Ren said my brother Taro failed his chemistry exam twice last winter."}
    )
    assert "Taro" in shown(await finish(table))[-1]

    await table.service.privacy.forget(REN.id)

    state = await table.settled()
    assert "Taro" not in json.dumps(recap_of(state))
    assert "Ren" not in shown(state)[-1]


@pytest.mark.parametrize(
    ("hours_ago", "server", "closes"), [(25, "", True), (23, "", False), (25, "9", False)]
)
async def test_an_idle_debate_closes_by_itself(table, hours_ago, server, closes):
    await table.debate()
    table.service._deps.clock.skipped += hours_ago * 3600

    for _ in range(2):
        await table.service.of(Debates).close_idle("test", [server], 24)
    state = await table.settled()

    assert (len(events(state, Ended)), len(events(state, Recapped))) == (closes, closes)
    assert ("The debate has ended. Nothing had happened in it for 24 h." in shown(state)) == closes


async def test_a_debate_in_which_nothing_was_said_has_no_recap(table):
    table.model.respond = lambda request: ModelError(Fault.UNREACHABLE, "m")
    state = await table.debate()
    assert events(state, Paused) and not events(state, Statement)

    assert isinstance((await finish(table)).records[-1].event, Ended)
