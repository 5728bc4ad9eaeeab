import asyncio

import aiohttp
import pytest

from bot.discord_ui.sending import GlobalGate
from tests.discord_ui.delivery.steps import CALLS_IN_A_ROUND, at_the_chairs_turn, finish
from tests.standins.audit import is_rest, posts_in
from tests.standins.discord.messages import Message
from tests.standins.hall import has, is_statement

INTENT = pytest.mark.parametrize("message_content", [True, False], ids=["intent", "no intent"])
FAULTS = {
    "502": {"status": 502},
    "502 after storing": {"status": 502, "after_storing": True},
    "cut": {"cut": True},
    "cut after storing": {"cut": True, "after_storing": True},
    "429": {"retry_after": 0.01},
    "429 beyond the library's five tries": {"retry_after": 0.01, "count": 6},
}


@INTENT
async def test_each_fault_on_part_two_of_three(empty_hall, three_parts, message_content):
    hall = empty_hall
    hall.discord.message_content = message_content
    await hall.start_bot()
    threads = []
    for settings in FAULTS.values():
        fault = hall.discord.faults.add("execute_webhook", skip=1, **settings)
        threads.append(await hall.rested_debate(rounds=1))
        assert fault.hits == settings.get("count", 1)
    for thread in threads:
        await finish(hall, thread)
    assert hall.model.count == CALLS_IN_A_ROUND * len(FAULTS)
    assert not hall.discord.requests_to("delete_webhook_message")


@pytest.mark.parametrize("fault", ["502 after storing", "cut", "cut after storing", "429"])
async def test_a_fault_on_the_bots_own_post(hall, fault):
    met = hall.discord.faults.add("create_message", skip=1, **FAULTS[fault])
    await finish(hall, await hall.debate(rounds=1))
    assert met.hits == 1


async def test_a_reset_with_the_error_number_of_macos_is_not_sent_again_blindly(hall, monkeypatch):
    start, resets = aiohttp.ClientResponse.start, [aiohttp.ClientOSError(54, "Connection reset by peer")]

    async def reset_once(response, connection):
        await start(response, connection)
        if resets and "thread_id" in response.url.query:
            raise resets.pop()

    monkeypatch.setattr(aiohttp.ClientResponse, "start", reset_once)
    await finish(hall, await hall.debate(rounds=1))
    assert not resets


@INTENT
@pytest.mark.parametrize("lands_before_send", [0, 1, 3], ids=["before its resend", "mid-post", "next post"])
async def test_a_send_that_lands_late_is_deleted(empty_hall, three_parts, message_content, lands_before_send):
    hall, faults = empty_hall, empty_hall.discord.faults
    hall.discord.message_content = message_content
    await hall.start_bot()
    lost = faults.add("execute_webhook", cut=True, skip=1)
    later = faults.add("execute_webhook", hold=True, skip=1 + lands_before_send)
    thread = await hall.debate(rounds=1)
    await later.reached()
    webhook = hall.discord.webhooks[lost.requests[0].id("webhook_id")]
    copy = thread.store(Message(thread, webhook, lost.requests[0].body, webhook=webhook))
    later.release()
    await finish(hall, thread)
    assert copy.deleted


async def test_a_late_copy_of_the_last_post_is_deleted(hall):
    thread = await hall.rested_debate(rounds=1)
    lost = hall.discord.faults.add("execute_webhook", cut=True)
    resent = hall.discord.faults.add("execute_webhook", hold=True)
    await hall.ren.say(thread, "And the cost?")
    await resent.reached()
    webhook = hall.discord.webhooks[lost.requests[0].id("webhook_id")]
    copy = thread.store(Message(thread, webhook, lost.requests[0].body, webhook=webhook))
    resent.release()
    await hall.discord.until(lambda: copy.deleted)
    await finish(hall, thread)


async def test_a_send_that_is_never_answered(hall, monkeypatch):
    thread, released = await at_the_chairs_turn(hall)
    monkeypatch.setattr("bot.discord_ui.output.DEADLINE", 1)
    hall.discord.faults.add("execute_webhook", hold=True, after_storing=True)
    released.set()
    await finish(hall, thread)


async def test_no_model_is_called_while_delivery_is_stuck(hall):
    outage = hall.discord.faults.add("execute_webhook", status=503, count=None)
    thread = await hall.debate(rounds=2)
    await outage.reached(hits=4)
    assert hall.model.count == 2
    outage.remove()
    await finish(hall, thread, rounds=2)


@INTENT
@pytest.mark.parametrize("change", ["deleted", "moved"])
async def test_webhooks_are_taken_away(empty_hall, message_content, change):
    hall = empty_hall
    hall.discord.message_content = message_content
    await hall.start_bot()
    thread, released = await at_the_chairs_turn(hall, rounds=2)
    elsewhere = hall.guild.add_channel("elsewhere")
    for webhook in list(hall.channel.webhooks):
        webhook.delete() if change == "deleted" else webhook.move(elsewhere)
    released.set()
    await finish(hall, thread, rounds=2)
    assert sum(map(is_statement, thread.messages)) == 6
    assert not elsewhere.messages


@INTENT
async def test_the_webhook_of_a_doubtful_post_is_deleted(empty_hall, message_content):
    hall = empty_hall
    hall.discord.message_content = message_content
    await hall.start_bot()
    fault = hall.discord.faults.add("execute_webhook", hold=True, status=502, after_storing=True)
    thread = await hall.debate(rounds=1)
    await fault.reached()
    hall.channel.webhooks[0].delete()
    fault.release()
    await finish(hall, thread)


@pytest.mark.parametrize("code", [10015, 10003])
async def test_when_every_fresh_webhook_fails_too_the_bot_posts_the_statements(hall, code):
    hall.discord.faults.add("execute_webhook", code=code, count=None)
    await finish(hall, await hall.debate(rounds=1))


async def test_a_webhook_whose_creation_was_cut_off_is_found(hall):
    hall.discord.faults.add("create_webhook", cut=True, after_storing=True)
    await finish(hall, await hall.debate(rounds=1))
    assert len(hall.channel.webhooks) == 3


async def test_a_post_that_automod_refuses_does_not_hold_up_the_debate(hall):
    hall.discord.faults.add("execute_webhook", status=400, code=200000)
    thread = await hall.rested_debate(rounds=1)
    assert [has("AutoMod")(post) for post in posts_in(thread)] == [False, True, False, False, False]


async def test_typing_that_is_cancelled_during_a_global_429_does_not_silence_the_bot(
    hall, monkeypatch, caplog
):
    monkeypatch.setattr(GlobalGate, "longest_shut", 0.1)
    thread = await hall.rested_debate(rounds=1)
    monkeypatch.setattr("bot.discord_ui.typing_indicator._PATIENCE", 0)
    hall.discord.faults.add("trigger_typing", retry_after=600, is_global=True)

    async def respond(request):
        await hall.discord.until(lambda: "Global rate limit has been hit" in caplog.text)
        return hall.debater(request)

    hall.model.respond = respond
    await hall.mika.command(thread, "debate continue", rounds=1)
    await asyncio.wait_for(thread.wait_for_count(2, is_rest), 30)
