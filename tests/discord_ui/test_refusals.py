"""What Discord refuses, and what members may not do, loses nothing and is explained."""

import asyncio

import pytest

from bot.discord_ui.edit_posts import Reviser
from bot.discord_ui.opening import ARCHIVE_AFTER
from bot.engine.service import Service
from tests.standins.classroom import Classroom
from tests.standins.hall import has, is_statement
from tests.standins.team import TASK, own_librarian, serve_libraries
from tests.standins.web import Site

WORDS = "What about the marmalade budget?"
CLOSINGS = {
    "locked": (lambda thread: thread.lock(), lambda thread: thread.unlock()),
    "archived": (lambda thread: thread.archive(), lambda thread: thread.unarchive()),
    "removed": (lambda thread: thread.guild.remove_bot(), lambda thread: thread.guild.add_bot()),
    "silenced": (
        lambda thread: thread.parent.deny(thread.guild.me, "send_messages_in_threads"),
        lambda thread: thread.parent.allow(thread.guild.me, "send_messages_in_threads"),
    ),
}


@pytest.fixture(autouse=True)
def quick_revisions(monkeypatch):
    monkeypatch.setattr(Reviser, "interval", 0.1)


async def forget(hall, member):
    confirm = await (await member.command(hall.channel, "moothall forget")).reply()
    return await (await member.click(confirm, "Erase")).reply()


def shows(thread, words):
    return any(words in message.text for message in thread.messages if message.from_bot)


@pytest.mark.parametrize("outlasts_vote", [False, True])
@pytest.mark.parametrize("closing", CLOSINGS)
async def test_the_recap_comes_although_the_thread_was_closed_during_the_vote(
    hall, monkeypatch, closing, outlasts_vote
):
    monkeypatch.setattr("bot.features.debate.rules.CLOSING_VOTE_SECONDS", 2)
    close, reopen = CLOSINGS[closing]
    thread = await hall.rested_debate(rounds=1)
    await hall.press(hall.ren, await thread.wait_for(has("vote in private")), "Agree")
    await hall.ask(hall.mika, thread, "debate stop")
    await thread.wait_for(has("The recap follows"))

    close(thread)
    await asyncio.sleep(2.5 if outlasts_vote else 0.2)
    reopen(thread)

    await thread.wait_for(has("Voted before and after"))
    assert sum(map(has("Voted before and after"), thread.messages)) == 1


@pytest.mark.parametrize("code", [400001, 40005])
async def test_a_post_whose_upload_is_refused_is_sent_without_it(hall, code):
    hall.model.respond = own_librarian()
    hall.discord.faults.add("*", code=code, count=None, when=lambda request: request.files)
    async with Site() as site:
        await hall.ask(
            hall.mika, hall.channel, "research start", task=f"{TASK}: {' '.join(serve_libraries(site))}"
        )
        thread = await hall.channel.next_thread()
        answer = await thread.wait_for(has("Not attached"), timeout=60)

    assert answer.author_name == "🧭 Supervisor" and ".csv" in answer.text and answer.buttons
    assert "AutoMod" not in thread.transcript()
    assert "refused the file" in await hall.ask(hall.mika, thread, "debate export")


async def test_an_agent_whose_name_is_refused_speaks_under_the_bot_s(hall):
    hall.discord.banned_words = ("cautious",)
    thread = await hall.rested_debate(rounds=2)

    said = [s.text for s in (await hall.state(thread)).statements]
    assert [sum(text in message.text for message in thread.messages) for text in said] == [1] * 6
    assert sum(map(has("does not allow its own"), thread.messages)) == 1
    assert sum(map(is_statement, thread.messages)) == 4 and "AutoMod" not in thread.transcript()


async def test_in_a_channel_with_room_for_two_webhooks_nobody_wears_another_s_picture(hall):
    for _ in range(13):
        hall.channel.add_foreign_webhook()
    thread = await hall.rested_debate(rounds=1)

    pictures = [message.webhook.avatar for message in filter(is_statement, thread.messages)]
    assert pictures[0] and pictures[2] is None


async def test_mentions_in_commands_become_names(hall):
    role, hidden = hall.guild.add_role("Tutors"), hall.guild.add_channel("secrets")
    hidden.deny(hall.mika, "view_channel")
    thread = await hall.rested_debate(
        f"Should {hall.ren.mention} and <@&{role.id}> run <#{hall.channel.id}> or <#{hidden.id}>?", rounds=1
    )
    await hall.ask(
        hall.mika, thread, "debate say", text=f"Why would <@!{hall.organiser.id}> or <@{10**17}> agree?"
    )
    await thread.wait_for(lambda message: message.webhook and "would @Organiser or @unknown" in message.text)

    assert thread.name == "Should @Ren and @Tutors run #general or #unknown?"
    assert not any("<@" in request.system + request.user for request in hall.model.requests)


async def test_an_edit_that_discord_puts_off_is_tried_until_it_is_done_across_a_restart(hall):
    thread = await hall.rested_debate(rounds=1)
    await hall.answered(hall.ren, thread, WORDS)
    fault = hall.discord.faults.add("edit_webhook_message", retry_after=0.01, code=30046, count=None)

    reply = await forget(hall, hall.ren)
    assert "still show" in reply.text and "Erased" not in reply.text and str(thread.id) in reply.text
    await fault.reached(hits=11)
    await hall.stop_bot()
    assert shows(thread, "marmalade")
    fault.remove()
    await hall.start_bot()

    await hall.discord.until(lambda: not shows(thread, "marmalade"))
    async with asyncio.timeout(10):
        while await hall.deps.store.key_values.recall_all("revision:"):
            await asyncio.sleep(0.02)


async def test_words_in_a_locked_thread_go_once_it_is_unlocked(hall):
    thread = await hall.rested_debate(rounds=1)
    await hall.answered(hall.ren, thread, WORDS)
    thread.lock()

    for _ in range(2):
        assert "unlock the thread" in (await forget(hall, hall.ren)).text
    thread.unlock()
    await hall.discord.until(lambda: not shows(thread, "marmalade"))


async def test_erased_is_said_only_of_what_is_gone_from_the_screen(hall):
    thread = await hall.rested_debate(rounds=1)
    await hall.answered(hall.ren, thread, WORDS)
    _, answer = await hall.answered(hall.organiser, thread, "What about the pickle budget?")

    assert "Erased" in (await forget(hall, hall.ren)).text and not shows(thread, "marmalade")
    answer.webhook.delete()
    assert "delete the posts" in (await forget(hall, hall.organiser)).text and shows(thread, "pickle")


async def test_a_private_thread_lasts_as_long_as_any_other_and_the_doctor_knows_its_permission(hall):
    hall.model.respond = Classroom()
    member = hall.guild.add_member("Sora", permissions=["create_private_threads"])
    hall.channel.deny(member, "create_public_threads")
    await hall.ask(member, hall.channel, "inquiry start", topic="Exams", private=True)
    assert hall.discord.requests_to("create_thread")[-1].body["auto_archive_duration"] == ARCHIVE_AFTER

    hall.channel.deny(hall.guild.me, "create_private_threads")
    assert "Create Private Threads" in await hall.ask(hall.mika, hall.channel, "moothall doctor")


@pytest.mark.parametrize(
    ("command", "option"), [("debate start", "topic"), ("inquiry start", "topic"), ("research start", "task")]
)
async def test_a_member_who_may_not_open_threads_cannot_have_the_bot_do_it(hall, command, option):
    hall.channel.deny(hall.mika, "create_public_threads")
    assert "You lack Create Public Threads" in await hall.ask(
        hall.mika, hall.channel, command, **{option: "Fees"}
    )
    assert not hall.channel.threads and not hall.channel.messages


async def test_commands_without_the_bot_user_give_the_invite_link(hall):
    hall.guild.dispatch("GUILD_DELETE", {"id": str(hall.guild.id)})
    reply = await hall.ask(hall.mika, hall.channel, "debate start", topic="Fees")
    assert f"oauth2/authorize?client_id={hall.discord.application_id}" in reply


@pytest.mark.parametrize(("is_public", "is_listed"), [(True, False), (True, True), (False, False)])
async def test_the_operator_is_warned_when_a_stranger_could_invite_the_bot(empty_hall, is_public, is_listed):
    hall = empty_hall
    hall.discord.is_public = is_public
    await hall.start_bot(MOOTHALL_SERVERS=str(hall.guild.id) * is_listed)

    report = await hall.ask(hall.organiser, hall.channel, "moothall doctor")
    is_open = is_public and not is_listed
    assert ("Public Bot is on" in report) == (("doctor.public_bot", {}) in hall.announced) == is_open


async def test_an_order_given_by_command_is_taken_off_the_screen_too(hall):
    thread = await hall.rested_debate(preset="roundtable", rounds=1)
    await hall.ask(hall.organiser, thread, "debate say", text="Order: speak only of the marmalade budget")
    await thread.wait_for(has("binding from now on"))
    await thread.wait_for(has("Round 2 is done"))

    assert "Erased" in (await forget(hall, hall.organiser)).text and not shows(thread, "marmalade")


async def test_the_operator_s_forget_reaches_the_posts_of_a_running_bot(hall):
    thread = await hall.rested_debate(rounds=1)
    await hall.answered(hall.ren, thread, WORDS)
    await Service(hall.deps, None).forget(str(hall.ren.id))
    await hall.discord.until(lambda: not shows(thread, "marmalade"))
