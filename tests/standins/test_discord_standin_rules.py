"""The loopback Discord refuses what Discord refuses, as seen through the real discord.py."""

import io

import discord
import pytest

from tests.standins.discord import schema
from tests.standins.discord.plain_bot import error_code, small_server

PNG = b"\x89PNG\r\n\x1a\n" + bytes(16)


@pytest.fixture
async def world():
    async with small_server() as world:
        yield world


async def open_thread(world):
    starter = await world.general.send("Motion")
    thread = await starter.create_thread(name="Debate")
    return thread, await world.channel.next_thread()


def buttons(*custom_ids):
    view = discord.ui.View(timeout=None)
    for custom_id in custom_ids:
        view.add_item(discord.ui.Button(label="Stop", custom_id=custom_id))
    return view


def text_file(size=5):
    return discord.File(io.BytesIO(b"x" * size), "notes.txt")


@pytest.mark.parametrize("validate", [True, False])
async def test_message_limits_hold_with_and_without_the_schema(validate):
    async with small_server(validate=validate) as world:
        send = world.general.send
        await send(
            "😀" * 2000, embed=discord.Embed(description="x" * 4096), view=buttons("a"), file=text_file()
        )
        breaches = [
            (50035, send("x" * 2001)),
            (50006, send(" ")),
            (50035, send(embed=discord.Embed(title="x" * 257))),
            (50035, send(embeds=[discord.Embed(description="x" * 3001)] * 2)),
            (50035, send(view=buttons("a", "a"))),
            (50035, send(view=buttons("a" * 101))),
            (50035, send("x", nonce="n" * 26)),
            (40005, send(file=text_file(10 * 1024 * 1024 + 1))),
            (50035, world.general.create_thread(name="x" * 101, type=discord.ChannelType.public_thread)),
        ]
        assert [await error_code(attempt) for _, attempt in breaches] == [code for code, _ in breaches]
        assert len(world.server.violations) == len(breaches)
        assert len(world.channel.messages) == 1


@pytest.mark.skipif(not schema.SPEC_PATH.is_file(), reason="the public test data is absent")
async def test_the_schema_catches_what_the_rules_do_not(world):
    assert await error_code(world.general.send(embed=discord.Embed(title="x", colour=1 << 24))) == 50035
    assert "OpenAPI" in world.server.violations[0]


async def test_an_unmodelled_route_is_a_violation(world):
    await error_code(world.general.create_invite())
    assert "not modelled" in world.server.violations[0]


async def test_a_webhook_posts_edits_and_deletes_in_a_thread(world):
    thread, record = await open_thread(world)
    created = await world.general.create_webhook(name="Agents", avatar=PNG)
    await created.edit(name="Panel")
    webhook = discord.Webhook.partial(created.id, created.token, client=world.bot)
    post = await webhook.send(
        "Yes", username="Promoter", thread=thread, wait=True, view=buttons("stop"), file=text_file()
    )
    assert await post.attachments[0].read() == b"xxxxx"
    await webhook.edit_message(post.id, embed=discord.Embed(title="Why"), thread=thread)
    assert record.transcript() == "Moothall: Motion\nPromoter: Yes\n    Why\n    [Stop] <notes.txt>"
    assert await error_code(webhook.fetch_message(post.id)) == 10008
    await webhook.delete_message(post.id, thread=thread)
    assert (await world.bot.fetch_channel(thread.id)).last_message_id == post.id
    assert (record.messages, world.server.violations) == ([], [])
    assert [(hook.name, hook.avatar) for hook in world.channel.webhooks] == [("Panel", PNG)]


async def test_webhook_rules(world):
    thread, _ = await open_thread(world)
    assert await error_code(world.general.create_webhook(name="My DisCord")) == 50035
    webhook = await world.general.create_webhook(name="Agents")
    assert await error_code(webhook.send("x", username="Clyde")) == 50035
    world.channel.add_foreign_webhook("Admin's", by_application=False)
    for _ in range(13):
        world.channel.add_foreign_webhook()
    assert await error_code(world.general.create_webhook(name="One more")) == 30007
    _, admins, proxy, *_ = await world.general.webhooks()
    assert proxy.token is None
    assert await error_code(admins.send("x", view=buttons("a"))) == 50035

    record = world.channel.webhooks[0]
    record.move(world.guild.add_channel("elsewhere"))
    assert await error_code(webhook.send("x", thread=thread)) == 10003
    record.delete()
    assert await error_code(webhook.send("x")) == 10015


async def test_archived_locked_and_deleted_threads(world):
    thread, record = await open_thread(world)
    webhook = await world.general.create_webhook(name="Agents")
    message = await thread.send("First")
    record.archive()
    assert await error_code(message.edit(content="x")) == 50083
    await webhook.send("Back", thread=thread)
    assert not record.archived
    assert await error_code(thread.edit(locked=True)) == 50013
    await thread.edit(name="Renamed")
    record.lock()
    assert await error_code(thread.send("x")) == 160005
    assert await error_code(webhook.send("x", thread=thread)) == 160005
    record.delete()
    assert await error_code(thread.send("x")) == 10003
    world.guild.remove_bot()
    assert await error_code(world.general.send("x")) == 50001
    await world.server.until(lambda: not world.bot.guilds)
    assert (len(world.server.refusals), world.server.violations) == (6, [])


async def test_forums(world):
    record = world.guild.add_channel("ideas", forum=True, require_tag=True)
    forum = await world.server.until(lambda: world.bot.get_channel(record.id))
    tags = forum.available_tags
    assert await error_code(forum.create_thread(name="Debate", content="Card")) == 40067
    assert await error_code(forum.create_thread(name="Debate", applied_tags=tags)) in (50006, 50035)
    thread, starter = await forum.create_thread(
        name="Debate", content="Card", applied_tags=tags, file=text_file()
    )
    assert thread.id == starter.id == (await record.next_thread()).starter.id
    webhook = await forum.create_webhook(name="Agents")
    assert await error_code(webhook.send("x")) == 220001
    await webhook.send("x", thread=thread)


async def test_permissions_follow_roles_and_overwrites(world):
    thread, _ = await open_thread(world)
    message = await world.general.send("Another")
    attempts = {
        "manage_webhooks": lambda: world.general.webhooks(),
        "send_messages": lambda: world.general.send("x"),
        "send_messages_in_threads": lambda: thread.send("x"),
        "create_public_threads": lambda: message.create_thread(name="x"),
        "embed_links": lambda: thread.send(embed=discord.Embed(title="x")),
        "attach_files": lambda: thread.send(file=text_file()),
        "read_message_history": lambda: world.general.fetch_message(message.id),
        "view_channel": lambda: world.bot.fetch_channel(thread.id),
    }
    for permission, attempt in attempts.items():
        world.channel.deny(world.guild.everyone, permission)
        assert await error_code(attempt()) == (50001 if permission == "view_channel" else 50013)
        world.channel.allow(world.server.bot_user, permission)
        await attempt()
    world.channel.deny(world.guild.me, "read_message_history")
    assert [message async for message in thread.history()] == []
    await world.server.until(lambda: not world.general.permissions_for(thread.guild.me).read_message_history)


async def test_pings_follow_allowed_mentions_and_the_defaults(world):
    text = f"{world.mika.mention} {world.guild.add_role('Staff').mention} @everyone"
    await world.general.send(text)
    await (await world.general.create_webhook(name="Agents")).send(text)
    quiet = await world.general.send(text, allowed_mentions=discord.AllowedMentions.none())
    loud, by_webhook, record = world.channel.messages
    assert (loud.pings, by_webhook.pings, record.pings) == ({"Mika", "@Staff", "@everyone"}, {"Mika"}, set())
    await quiet.edit(content=text)
    assert record.pings == loud.pings


async def test_history_pages_both_ways(world):
    said = [await world.mika.say(world.channel, str(number)) for number in range(230)]
    world.channel.bulk_delete(said[10:20])
    kept = [message.id for message in said[:10] + said[20:]]
    assert [message.id async for message in world.general.history(limit=None)] == kept[::-1]
    assert [message.id async for message in world.general.history(limit=None, after=said[4])] == kept[5:]


async def test_members_messages_arrive_whole(world):
    first = await world.mika.say(world.channel, "One", attachments={"a b.txt": b"data"})
    await world.mika.say(world.channel, "Two", reply_to=first)
    await world.mika.forward(world.channel, first)
    world.channel.add_foreign_webhook().post(world.channel, "Three", username="Mika")
    world.channel.system_message(6)
    await world.server.until(lambda: len(world.bot.heard) == 5)
    one, two, forward, proxied, pin = world.bot.heard
    assert (one.author.display_name, await one.attachments[0].read()) == ("Mika", b"data")
    assert two.reference.resolved.content == forward.message_snapshots[0].content == "One"
    assert proxied.webhook_id and pin.is_system()
    assert (await world.general.guild.fetch_member(world.mika.id)).display_name == "Mika"
    await first.edit("Uno")
    await world.server.until(lambda: one.content == "Uno")
    await first.delete()
    await world.server.until(lambda: one not in world.bot.cached_messages)


async def test_without_the_intent_content_is_blank():
    async with small_server(message_content=False) as world:
        assert not world.bot.application.flags.gateway_message_content_limited
        webhook = await world.general.create_webhook(name="Agents")
        post = await webhook.send("Agent", wait=True)
        await world.general.send("Own")
        await world.mika.say(world.channel, "Secret")
        mention = await world.mika.say(world.channel, f"{world.server.bot_user.mention} hello")
        await world.server.until(lambda: len(world.bot.heard) == 4)
        expected = ["", "Own", "", mention.content]
        assert [message.content for message in world.bot.heard] == expected
        assert [message.content async for message in world.general.history(oldest_first=True)] == expected
        assert (await webhook.fetch_message(post.id)).content == "Agent"


async def test_a_failed_wait_shows_the_transcript(world):
    await world.mika.say(world.channel, "Anyone here?")
    with pytest.raises(AssertionError, match=r"Mika: Anyone here\?"):
        await world.channel.wait_for(lambda message: message.from_bot, timeout=0.01)
