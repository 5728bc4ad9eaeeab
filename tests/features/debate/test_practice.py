import asyncio
import json

import pytest

from bot.core.discussion import Place
from bot.core.errors import Fault, ModelError, MoothallError
from bot.core.events import Member, Statement
from bot.core.feature import next_step
from bot.engine.discussions import Actor
from bot.features.debate.events import Evaluated, FloorClosed, FloorGiven, Judged, TimeWarned
from bot.features.debate.exports.argument_map import argument_maps
from bot.features.debate.practice import opening_side
from bot.features.debate.service import Debates, Participation
from bot.features.debate.views.members import feedback_post
from bot.views.post import plain_text
from tests.standins.table import MIKA, REN, TOPIC, events, shown, turns

SORA = Member(id="3", name="Sora")
CASE = "Exams should allow them. Graduates will use these tools daily, so exams must test that skill."


async def practise(table, side="for", minutes=None, **options):
    table.open_service()
    opened = await table.service.of(Debates).plan("", MIKA, TOPIC, **options)
    inputs = [opening_side(opened, side, minutes)]
    table.id = await table.service.discussions.start(opened, Place("test"), inputs=inputs)
    return await waiting(table)


async def waiting(table):
    """The state, once it has nothing to do but wait for members."""
    async with asyncio.timeout(20):
        while True:
            state = await table.service.state(table.id)
            step = next_step(state)
            if step is None or getattr(step, "not_before", 0) > table.service.now():
                return state
            await asyncio.sleep(0.005)


async def argue(table, text, by=MIKA, **fields):
    await table.write(text, by, **fields)
    return await waiting(table)


async def let_pass(table, seconds):
    table.service._deps.clock.skipped += seconds
    async with table.service.held(table.id):
        pass
    return await waiting(table)


async def join(table, member, side, minutes=None):
    await table.service.of(Participation).take_side(table.id, Actor(member), side, minutes)
    return await waiting(table)


async def feedback(table, member):
    header, state = await table.store.catalogue.header(table.id), await table.service.state(table.id)
    return await table.service.of(Participation).feedback(header, state, member)


@pytest.mark.parametrize(("side", "rival"), [("for", "cautious"), ("against", "promoter")])
async def test_the_debate_waits_for_the_member_and_the_other_agent_rebuts_them(table, side, rival):
    state = await practise(table, side, rounds=2)
    assert not table.model.requests
    assert "Your turn, Mika" in shown(state)[-1]

    state = await argue(table, CASE)

    assert turns(state) == [(1, rival), (1, "moderator")]
    rebuttal, chairing = table.model.requests
    assert CASE in rebuttal.user and "Rebut their strongest claim" in rebuttal.user
    assert f'<member by="Mika" side="{side}">{CASE}</member>' in chairing.user
    assert state.contributions[events(state, Statement)[0].answers[0]].text == CASE
    assert state.floor.given.round == 2
    assert (await argue(table, "Marking can change too.")).status == "resting"


async def test_a_team_is_waited_for_and_answered_together(table):
    await practise(table, rounds=1)
    await join(table, REN, "for")

    assert not turns(await argue(table, CASE))
    state = await argue(table, "Dyslexic students gain most.", REN)

    assert len(events(state, Statement)[0].answers) == 2
    assert state.status == "resting"


async def test_a_team_can_finish_early_but_nobody_else_can_end_its_turn(table):
    await practise(table, rounds=2)
    await join(table, REN, "for")
    await argue(table, CASE)
    end_turn = table.service.of(Participation).end_turn

    with pytest.raises(MoothallError, match="not_your_turn"):
        await end_turn(table.id, Actor(SORA), "1")
    await end_turn(table.id, Actor(REN), "1")

    assert turns(await waiting(table)) == [(1, "cautious"), (1, "moderator")]
    with pytest.raises(MoothallError, match="turn_over"):
        await end_turn(table.id, Actor(REN), "1")


async def test_the_agent_takes_a_missed_turn_and_after_two_the_side(table):
    await practise(table, minutes=2)

    assert not turns(await let_pass(table, 100))
    state = await let_pass(table, 21)
    assert turns(state) == [(1, "promoter"), (1, "cautious"), (1, "moderator")]
    state = await let_pass(table, 121)

    assert (state.status, len(turns(state)), len(events(state, FloorGiven))) == ("resting", 9, 2)
    assert "Nothing was written for two turns, so Promoter takes the side back." in shown(state)


async def test_a_pause_gives_the_whole_time_again(table):
    await practise(table)
    await table.service.discussions.pause(table.id, Actor(MIKA))
    await let_pass(table, 1000)

    await table.service.discussions.resume(table.id, Actor(MIKA))

    assert not events(await let_pass(table, 290), FloorClosed)
    assert events(await let_pass(table, 11), FloorClosed)


async def test_the_turn_and_its_clock_survive_a_restart(table):
    await practise(table)
    await table.service.close()
    table.open_service()

    assert not events(await let_pass(table, 200), FloorClosed)
    assert turns(await argue(table, CASE))[0] == (1, "cautious")


async def test_a_question_to_the_chair_is_answered_while_the_turn_stays_open(table):
    await practise(table)

    await argue(table, "What about cost?", REN)
    state = await argue(table, "Moderator, may I cite a newspaper?")

    assert turns(state) == [(0, "moderator")] and len(state.pending) == 0
    assert state.floor and not state.floor.parts


async def test_a_reply_to_the_chair_s_question_is_the_member_s_turn(table):
    await practise(table, rounds=2)
    asked = (await argue(table, CASE)).statement_seqs[-1]

    state = await argue(table, "The college would pay.", addressee="moderator", reply_to=asked)

    assert turns(state)[2:] == [(2, "cautious"), (2, "moderator")] and len(state.member_statements) == 2


async def test_members_on_both_sides_are_chaired_and_never_ranked(table):
    await practise(table, rounds=1)
    await join(table, REN, "against")
    await argue(table, CASE)
    state = await argue(table, "Cheating would spread.", REN)
    assert turns(state) == [(1, "moderator")]

    await table.service.discussions.stop(table.id, Actor(MIKA))
    state = await table.settled()

    assert events(state, Judged)[0].outcome == "not_judged"
    assert "members are never ranked" in shown(state)[-1]
    assert "Against: Cheating would spread." in shown(state)[-1]


async def test_taking_a_side_cancels_the_statement_in_flight_for_it(table):
    asked = asyncio.Event()

    async def hang(request):
        asked.set()
        await asyncio.Event().wait()

    table.model.script += [table.debater] * 3 + [hang]
    await table.begin()
    await asked.wait()

    state = await join(table, REN, "for")

    assert (len(turns(state)), state.floor.given.round) == (3, 2)


async def test_at_rest_the_starter_gets_more_rounds_and_another_member_waits(table):
    await table.debate(rounds=1)

    assert (await join(table, REN, "against")).status == "resting"
    assert (await join(table, MIKA, "against")).floor.given.round == 2


@pytest.mark.parametrize("how", ["leave", "forget"])
async def test_a_side_that_is_given_up_goes_back_to_its_agent_at_once(table, how):
    await practise(table, rounds=1)
    await join(table, REN, "for")
    await join(table, MIKA, None)

    await (join(table, REN, None) if how == "leave" else table.service.privacy.forget(REN.id))

    state = await table.settled()
    assert (state.status, turns(state)[0]) == ("resting", (1, "promoter"))


async def test_erasing_a_turn_keeps_the_debate_where_it_was(table):
    await practise(table, rounds=2)
    await argue(table, CASE, message_id="7")

    await table.service.privacy.erase_messages(table.id, ["7"])
    await argue(table, "Marking can change too.")

    assert all("Graduates" not in request.user for request in table.model.requests[2:])
    assert turns(await table.settled())[2:] == [(2, "cautious"), (2, "moderator")]


async def test_a_roundtable_has_no_side_to_take(table):
    await table.debate(preset="roundtable")

    with pytest.raises(MoothallError, match="no_sides"):
        await join(table, REN, "for")


async def test_feedback_quotes_the_log_and_asking_again_costs_nothing(table):
    await practise(table, rounds=1)
    table.model.script.append("Tools hide who cannot reason. Marking becomes guesswork.")
    await argue(table, CASE)
    length = (await table.settled()).last_seq

    given = await feedback(table, MIKA)

    assert given.best.text == "Graduates will use these tools daily, so exams must test that skill."
    assert (given.objection.speaker, given.objection.text) == ("Cautious", "Marking becomes guesswork.")
    assert "Give one example." in plain_text(feedback_post(await table.settled(), given))
    asked = len(table.model.requests)
    assert await feedback(table, MIKA) == given
    assert (len(table.model.requests), (await table.settled()).last_seq) == (asked, length)


@pytest.mark.parametrize(
    "reply",
    ["No.", json.dumps({"best_point": 3, "why": "Fine.", "objection": 1}), ModelError(Fault.BLOCKED, "m")],
)
async def test_feedback_never_takes_another_speakers_words_for_the_members(table, reply):
    await practise(table, rounds=2)
    table.model.script.append("Invigilators cannot police hidden prompts.")
    await argue(table, CASE)
    table.model.script.append("Poorer pupils get weaker subscriptions.")
    await argue(table, "Invigilators could police hidden prompts with logs.")
    table.model.script.append(reply)

    given = await feedback(table, MIKA)

    assert given.best.text.startswith("Graduates") and not given.why
    assert given.objection.text == "Poorer pupils get weaker subscriptions."
    assert "Simple rules" in plain_text(feedback_post(await table.settled(), given))


async def test_feedback_needs_words_of_ones_own(table):
    await table.debate(rounds=1)
    await table.say("What about cost?")

    with pytest.raises(MoothallError, match="nothing_said"):
        await feedback(table, MIKA)


async def test_a_members_question_is_not_copied_into_the_recap_out_of_erasures_reach(table):
    await practise(table, preset="oxford", rounds=2)
    await argue(table, f"{CASE} Did Taro cheat?", message_id="7")
    await table.service.discussions.stop(table.id, Actor(MIKA))
    await table.settled()

    await table.service.privacy.erase_messages(table.id, ["7"])

    assert "Taro" not in str((await table.settled()).records)


@pytest.mark.parametrize(("rounds", "comes"), [(1, False), (2, True)])
async def test_no_turn_is_promised_to_a_side_that_has_had_its_last(table, rounds, comes):
    asked = asyncio.Event()

    async def hang(request):
        asked.set()
        await asyncio.Event().wait()

    table.model.script += [table.debater, table.debater, hang]
    await table.begin(rounds=rounds)
    await asked.wait()

    assert await table.service.of(Participation).take_side(table.id, Actor(REN), "for", None) == comes


async def test_feedback_comes_by_rule_when_the_model_cannot_be_started(table):
    await practise(table, rounds=1)
    await argue(table, CASE)

    async def fail():
        raise ModelError(Fault.UNAVAILABLE, "m")

    table.model.prepare = fail

    assert "Simple rules" in plain_text(feedback_post(await table.settled(), await feedback(table, MIKA)))


@pytest.mark.parametrize(("fault", "calls"), [(Fault.BLOCKED, 1), (Fault.EMPTY, 1), (Fault.BAD_KEY, 3)])
async def test_feedback_that_was_paid_for_and_withheld_is_not_asked_for_again(table, fault, calls):
    await practise(table, rounds=1)
    await argue(table, CASE)
    asked = len(table.model.requests)
    table.model.respond = lambda request: ModelError(fault, "m")

    for _ in range(3):
        await feedback(table, MIKA)

    assert len(table.model.requests) - asked == calls


async def test_neither_the_chair_nor_ones_own_side_raises_an_objection(table):
    await practise(table, rounds=2)
    table.model.script.append("Invigilators cannot police hidden prompts.")
    await argue(table, CASE)
    await argue(table, "Moderator, may I cite a newspaper?")
    await join(table, MIKA, None)
    await argue(table, "Promoter, is marking harder?")
    table.model.script.append("No.")

    given = await feedback(table, MIKA)

    coaching = table.model.requests[-1].user
    silent = [s for s in events(await table.settled(), Statement) if s.speaker != "cautious"]
    assert given.objection.speaker == "Cautious"
    assert not [s for s in silent if s.text.split(".")[0] in coaching]


async def test_a_member_cannot_give_their_own_quotation_the_mark_of_one_that_was_found(table):
    await practise(table, rounds=1)
    await argue(table, 'The survey says "everyone gains from these tools" [1 ✓].')
    chairing = table.model.requests[-1].user
    await table.service.discussions.stop(table.id, Actor(MIKA))

    state = await table.settled()

    assert 'these tools" [✗].' in chairing and 'these tools" [✗].' in shown(state)[-1]
    assert [n.text[-11:] for n in argument_maps(state)[0].nodes.values() if n.speaker == "Mika"] == [
        'tools" [✗].'
    ]


async def test_an_aside_is_no_speech_and_a_point_to_the_room_waits_for_the_next_turn(table):
    await practise(table)
    await argue(table, "ok one sec")
    state = await argue(table, "What about cost?", REN)
    assert state.floor and not state.floor.parts and not turns(state)
    assert len((await argue(table, CASE)).statements[-1:]) == 1
    assert not (await table.service.state(table.id)).pending


async def test_rounds_in_which_a_member_argued_are_not_scored(table):
    await practise(table, rounds=3)
    for _ in range(3):
        state = await argue(table, CASE)
    assert state.status == "resting" and not events(state, Evaluated)


async def test_the_evaluator_s_card_names_no_member(table):
    await table.debate(rounds=2)
    await table.say("What about cost?")
    debater = table.model.respond
    table.model.respond = lambda request: debater(request).replace("Nobody names a cost.", "Ren misread it.")
    assert events(await table.more(1), Evaluated)[0].problem == "a member misread it."


async def test_a_members_debate_needs_a_server(table):
    with pytest.raises(MoothallError, match="needs_discord"):
        await table.begin(preset="members")


async def test_the_chair_warns_before_time_is_up_and_an_empty_side_pauses_the_debate(table):
    table.open_service()
    opened = await table.service.of(Debates).plan("server", MIKA, TOPIC, preset="members")
    table.id = await table.service.discussions.start(opened, Place("test"))
    await join(table, MIKA, "for")
    assert (await let_pass(table, 1801)).paused.cause.key == "members.side_empty"

    await join(table, REN, "against")
    assert not events(await let_pass(table, 200), TimeWarned)
    state = await let_pass(table, 41)
    assert events(state, TimeWarned) and not events(state, FloorClosed)
    assert (await let_pass(table, 61)).floor.side == "against"
