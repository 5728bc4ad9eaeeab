"""Commands, components and modals between the loopback Discord and the real discord.py."""

import discord
import pytest
from discord import app_commands
from discord.http import Route

from tests.standins.discord.plain_bot import error_code, small_server


class Japanese(app_commands.Translator):
    async def translate(self, string, locale, context):
        return "討論" if locale is discord.Locale.japanese and string.message == "debate" else None


class StopButton(discord.ui.DynamicItem[discord.ui.Button], template=r"stop:(?P<number>\d+)"):
    def __init__(self, number):
        super().__init__(discord.ui.Button(label="Stop", custom_id=f"stop:{number}"))

    @classmethod
    async def from_custom_id(cls, interaction, item, match):
        return cls(match["number"])

    async def callback(self, interaction):
        await interaction.response.edit_message(
            content=f"Stopped by {interaction.user.display_name}", view=None
        )


@pytest.fixture
async def world():
    """The commands do nothing, so that each test can answer as it likes."""
    debate = app_commands.Group(name="debate", description="Debates")
    admin = app_commands.Group(
        name="admin", description="Settings", default_permissions=discord.Permissions(manage_guild=True)
    )

    @debate.command(description="Start")
    async def start(interaction, topic: str, rounds: app_commands.Range[int, 1, 30] = 3): ...

    @start.autocomplete("topic")
    async def suggest(interaction, typed):
        return [app_commands.Choice(name=f"{typed}mote work", value="remote")]

    @admin.command(description="Allow")
    async def allow(
        interaction, channel: discord.TextChannel, role: discord.Role, member: discord.Member
    ): ...

    async with small_server() as world:
        world.bot.tree.add_command(debate)
        world.bot.tree.add_command(admin)
        await world.bot.tree.set_translator(Japanese())
        await world.bot.tree.sync()
        yield world


async def start_debate(world):
    call = await world.mika.command(world.channel, "debate start", topic="Exams", rounds=2)
    return call, await world.bot.interactions.get()


async def test_a_command_is_answered_once_and_opens_a_thread(world):
    call, interaction = await start_debate(world)
    assert (interaction.namespace.topic, interaction.namespace.rounds) == ("Exams", 2)
    assert interaction.app_permissions.manage_webhooks and not interaction.permissions.manage_threads
    response = await interaction.response.send_message("Card")
    await response.resource.create_thread(name="Exams")
    assert (await world.channel.next_thread()).starter is await call.reply()
    assert call.ack_seconds < 3 and not world.server.violations
    again = Route("POST", f"/interactions/{call.id}/{call.token}/callback")
    assert await error_code(world.bot.http.request(again, json={"type": 5})) == 40060


async def test_deadlines(world):
    call, interaction = await start_debate(world)
    assert await error_code(interaction.followup.send("Too early")) == 10015
    call.age(3.1)
    assert await error_code(interaction.response.defer()) == 10062
    call, interaction = await start_debate(world)
    await interaction.response.defer()
    call.age(15 * 60)
    assert await error_code(interaction.followup.send("Too late")) == 50027
    assert len(world.server.violations) == 3


async def test_the_first_follow_up_inherits_the_placeholders_visibility(world):
    call, interaction = await start_debate(world)
    await interaction.response.defer(ephemeral=True)
    assert call.replies == []
    await interaction.followup.send("Private")
    public = await interaction.followup.send("Public", wait=True)
    await public.edit(content="Public, edited")
    await interaction.edit_original_response(content="Private, edited")
    shown = [(reply.text, reply.ephemeral) for reply in call.replies]
    assert shown == [("Private, edited", True), ("Public, edited", False)]
    assert world.channel.messages == call.replies[1:]
    await interaction.delete_original_response()
    assert await error_code(interaction.edit_original_response(content="x")) == 10008


@pytest.mark.parametrize(
    "options", [{}, {"topic": "x", "rounds": 31}, {"topic": "x", "pace": 1}, {"topic": 1}]
)
async def test_a_member_cannot_send_what_the_client_would_not(world, options):
    with pytest.raises(AssertionError):
        await world.mika.command(world.channel, "debate start", **options)


async def test_default_permissions_and_resolved_options(world):
    options = {"channel": world.channel, "role": world.guild.member_role, "member": world.mika}
    with pytest.raises(AssertionError, match="hides"):
        await world.mika.command(world.channel, "admin allow", **options)
    admin = world.guild.add_member("Aoi", permissions="manage_guild")
    await admin.command(world.channel, "admin allow", **options)
    given = (await world.bot.interactions.get()).namespace
    assert (given.channel.name, given.role.name, given.member.display_name) == ("general", "Members", "Mika")


async def test_autocomplete(world):
    assert await world.mika.autocomplete(world.channel, "debate start", topic="re") == [
        ("remote work", "remote")
    ]


async def test_a_button_on_a_webhooks_post(world):
    world.bot.add_dynamic_items(StopButton)
    webhook = await world.general.create_webhook(name="Agents")
    await webhook.send("Card", view=discord.ui.View(timeout=None).add_item(StopButton(7)))
    reply = await (await world.mika.click(world.channel.messages[0], label="Stop")).reply()
    assert (reply.versions, reply.buttons) == (["Card", "Stopped by Mika"], [])
    assert not world.server.violations


async def test_a_select_opens_a_modal(world):
    select = discord.ui.Select(options=[discord.SelectOption(label="Fast", value="fast")])
    await world.general.send(view=discord.ui.View().add_item(select))
    call = await world.mika.select(world.channel.messages[0], "Fast")
    interaction = await world.bot.interactions.get()
    assert interaction.data["values"] == ["fast"]

    field = discord.ui.TextInput()
    modal = discord.ui.Modal(title="x" * 46).add_item(discord.ui.Label(text="Your point", component=field))
    assert await error_code(interaction.response.send_modal(modal)) == 50035
    modal.title = "Join"
    await interaction.response.send_modal(modal)
    await world.mika.submit_modal(call, {"Your point": "Costs"})
    submission = await world.bot.interactions.get()
    await world.server.until(lambda: field.value == "Costs")
    assert await error_code(submission.response.send_modal(modal)) == 50035


async def test_commands_come_back_in_discords_form(world):
    route = Route("GET", f"/applications/{world.server.application_id}/commands")
    plain, admin = await world.bot.http.request(route)
    localized, _ = await world.bot.http.request(route, params={"with_localizations": "true"})
    assert "name_localizations" not in plain and localized["name_localizations"] == {"ja": "討論"}
    assert "required" not in plain["options"][0]["options"][1]
    assert admin["default_member_permissions"] == "32"
    assert (await world.bot.tree.sync())[0].id == int(plain["id"])
    assert len(world.server.command_syncs) == 2


async def test_badly_shaped_commands_are_refused(world):
    optional = {"type": 3, "name": "a", "description": "x"}
    choices = [{"name": "n" * 100, "value": "v" * 100}] * 25
    for flaw in (
        {"name": "Upper"},
        {"name_localizations": {"ja": "two words"}},
        {"options": [optional, optional | {"name": "b", "required": True}]},
        {"options": [optional | {"choices": choices[:1], "autocomplete": True}]},
        {"options": [optional | {"name": name, "choices": choices} for name in "ab"]},
    ):
        payload = [{"name": "fine", "description": "x"} | flaw]
        assert (
            await error_code(world.bot.http.bulk_upsert_global_commands(world.bot.user.id, payload)) == 50035
        )
