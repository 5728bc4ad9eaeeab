import asyncio
import json

import pytest

from bot.engine.ports import Clock
from bot.views.post import plain_text
from bot.views.posts import post_for
from tests.standins.hall import TOPIC, has, is_rest, is_statement

is_recap = has("Recap: ")


def is_card(message):
    return any(button.label == "Show thinking" for button in message.buttons)


async def vote(hall, thread, choices):
    """Each is a first vote and, unless it is None, a second."""
    card, rest = await thread.wait_for(is_card), await thread.wait_for(is_rest)
    voters = [hall.guild.add_member(f"Voter{number}") for number in range(len(choices))]
    for voter, (first, second) in zip(voters, choices, strict=True):
        assert "tally stays hidden" in await hall.press(voter, card, first)
        if second:
            assert f"Your closing vote: {second}." in await hall.press(voter, rest, second)
    return voters


async def test_votes_stay_private_survive_a_restart_and_end_as_counts(hall):
    thread = await hall.rested_debate(rounds=1)
    posts = len(thread.messages)
    choices = [("Agree", "Agree"), ("Agree", "Disagree"), *[("Unsure", "Disagree")] * 2]
    *_, late = await vote(hall, thread, [*choices, ("Disagree", None)])
    assert len([message for message in thread.messages if not message.ephemeral]) == posts

    await hall.press(hall.mika, await thread.wait_for(is_rest), "Finish")
    last_call = await thread.wait_for(has("when everyone has voted again"))
    await hall.stop_bot()
    await hall.start_bot()
    assert "leaves it out" in await hall.press(hall.ren, last_call, "Agree")
    assert not any(map(is_recap, thread.messages))
    await hall.press(late, last_call, "Disagree")

    recap = await thread.wait_for(is_recap)
    assert (
        "Voted before and after: 5. Changed their minds: 3.\n"
        "🟦🟦🟥⬜⬜ Before: Agree 2 · Disagree 1 · Unsure 2\n"
        "🟦🟥🟥🟥🟥 After: Agree 1 · Disagree 4 · Unsure 0\n"
        "▇▇ 2 · Unsure → Disagree\n"
        "▇ 1 · Agree → Disagree\n"
    ) in recap.text
    assert "has closed" in await hall.press(late, last_call, "Agree")
    exported = await (await hall.ren.command(thread, "debate export", format="json")).reply()
    document = exported.attachments[0].data.decode()
    assert json.loads(document)["lines"][-1]["vote"]["after"] == {"agree": 1, "disagree": 4, "unsure": 0}
    assert str(late.id) not in document and not hall.on_disk("Voter")


async def test_under_five_voters_there_is_no_breakdown_and_the_wait_has_an_end(hall, monkeypatch):
    monkeypatch.setattr("bot.features.debate.rules.CLOSING_VOTE_SECONDS", 1)
    thread = await hall.rested_debate(rounds=1)
    await vote(hall, thread, [*[("Agree", "Unsure")] * 4, ("Agree", None)])

    await hall.ask(hall.mika, thread, "debate stop")

    recap = await thread.wait_for(is_recap)
    assert "Voted before and after: 4. Under 5" in recap.text
    assert "Unsure" not in recap.text


async def test_forget_takes_a_vote_out_of_the_store(hall):
    thread = await hall.rested_debate(rounds=1)
    [voter] = await vote(hall, thread, [("Agree", "Unsure")])
    assert hall.on_disk(str(voter.id))

    asked = await (await voter.command(thread, "moothall forget")).reply()
    await hall.press(voter, asked, asked.buttons[0].label)

    assert not hall.on_disk(str(voter.id))
    assert (await hall.state(thread)).ballots.tally().twice == 0


async def test_the_recap_is_one_post_that_links_to_the_thread_and_follows_a_deletion(hall):
    thread = await hall.rested_debate(rounds=1)
    point, answer = await hall.answered(hall.ren, thread, "@everyone **Who** pays for the licences?")

    await hall.ask(hall.mika, thread, "debate stop")

    recap = await thread.wait_for(is_recap)
    assert thread.messages[-1] is recap and has("ended the debate")(thread.messages[-2])
    assert f"licences? [↗](<{answer.jump_url}>)" in recap.text
    linked = [
        message for message in thread.messages if is_statement(message) and message.jump_url in recap.text
    ]
    assert {message.author_name[2:] for message in linked} == {"Promoter", "Cautious"}
    await point.delete()
    async with asyncio.timeout(10):
        while "licences" in recap.text:
            await asyncio.sleep(0.02)


async def test_an_idle_debate_closes_by_itself(empty_hall, monkeypatch):
    monkeypatch.setattr("cogs.debate._IDLE_INTERVAL", 0.05)
    await empty_hall.start_bot(MOOTHALL_IDLE_HOURS="2")
    thread = await empty_hall.rested_debate(rounds=1)
    now = Clock.now

    monkeypatch.setattr(Clock, "now", lambda clock: now(clock) + 7201)

    await thread.wait_for(has("Nothing had happened in it for 2 h."))
    await thread.wait_for(is_recap)
    assert thread.auto_archive_duration > 72 * 60


async def test_a_member_practises_and_gets_private_feedback(hall):
    assert "give a topic" in await hall.ask(hall.mika, hall.channel, "debate practice", side="for")
    await hall.ask(hall.mika, hall.channel, "debate practice", side="against", topic=TOPIC, minutes=3)
    thread = await hall.channel.next_thread()
    turn = await thread.wait_for(has("Your turn, Mika (Against)"))
    assert "within 3 min" in turn.text and hall.model.count == 0
    assert "can be ended by" in await hall.press(hall.ren, turn, "Pass this turn")

    _, rebuttal = await hall.answered(hall.mika, thread, "They hide who cannot reason, because tools think.")
    await thread.wait_for(lambda message: has("Your turn, Mika")(message) and message is not turn)
    feedback = await (await hall.mika.command(thread, "debate feedback")).reply()

    assert rebuttal.author_name.endswith("Promoter")
    assert feedback.ephemeral
    assert "> They hide who cannot reason, because tools think." in feedback.text
    assert rebuttal.jump_url in feedback.text
    assert "given up" in await hall.ask(hall.mika, thread, "debate practice", side="leave")
    await thread.wait_for(is_rest)


async def test_once_the_vote_is_final_a_continued_debate_does_not_ask_for_it(hall):
    thread = await hall.rested_debate(rounds=1)
    await vote(hall, thread, [("Agree", "Unsure")] * 5)
    await hall.ask(hall.mika, thread, "debate stop")
    recap = await thread.wait_for(is_recap)

    await hall.ask(hall.mika, thread, "debate continue", rounds=1)

    rest = await thread.wait_for(is_rest, after=recap)
    assert "Vote" not in rest.text and "Agree" not in [button.label for button in rest.buttons]
    # Recovery and revision draw old posts again, and those must come out as they were.
    state = await hall.state(thread)
    rests = [post_for(state, record) for record in state.records if record.event.kind == "rested"]
    assert ["Vote again" in plain_text(post) for post in rests] == [True, False]


async def test_without_the_intent_a_turn_says_how_to_write_it(empty_hall):
    hall = empty_hall
    hall.discord.message_content = False
    await hall.start_bot()
    await hall.ask(hall.mika, hall.channel, "debate practice", side="for", topic=TOPIC, minutes=3)
    thread = await hall.channel.next_thread()
    assert "/debate say" in (await thread.wait_for(has("Your turn, Mika"))).text

    await hall.ask(hall.mika, thread, "debate say", text="Graduates will use these tools daily.")

    assert "Graduates" in (await thread.wait_for(is_statement)).text


async def test_a_turn_written_while_the_bot_was_down_counts_though_its_time_has_run_out(hall, monkeypatch):
    await hall.ask(hall.mika, hall.channel, "debate practice", side="for", topic=TOPIC)
    thread = await hall.channel.next_thread()
    await thread.wait_for(has("Your turn, Mika"))
    await hall.stop_bot()
    written = await hall.mika.say(thread, "Graduates will use these tools daily.")
    now = Clock.now
    monkeypatch.setattr(Clock, "now", lambda clock: now(clock) + 600)

    await hall.start_bot()

    rebuttal = await thread.wait_for(is_statement)
    assert written.jump_url in rebuttal.text and "Round 1" in rebuttal.text
    assert "Nothing was written" not in thread.transcript()


@pytest.mark.parametrize("how", ["forget", "delete", "edit"])
async def test_erasure_reaches_the_summary_the_verdicts_reason_and_every_export(hall, how):
    words = "my aunt keeps a quokka behind her bakery"
    thread = await hall.rested_debate(rounds=1)
    point, _ = await hall.answered(hall.ren, thread, f"For example, {words}.")
    closing_reply = hall.debater._closing

    def echo(request, fields, japanese):
        reply = closing_reply(request, fields, japanese)
        return reply and reply | dict.fromkeys({"reason", "agreed"} & {*reply}, f"We heard that {words}.")

    hall.debater._closing = echo
    await hall.ask(hall.mika, thread, "debate stop")
    recap = await thread.wait_for(is_recap)
    assert recap.text.count("quokka") == 3 and "The For side" in recap.text.replace("Against", "For")

    if how == "forget":
        asked = await (await hall.ren.command(thread, "moothall forget")).reply()
        await hall.press(hall.ren, asked, asked.buttons[0].label)
    else:
        await (point.delete() if how == "delete" else point.edit("Never mind."))

    await hall.discord.until(lambda: "quokka" not in recap.text)
    for kind in ("md", "json", "html", "argdown"):
        exported = await (await hall.mika.command(thread, "debate export", format=kind)).reply()
        assert b"quokka" not in exported.attachments[0].data
    assert not hall.on_disk("quokka")
