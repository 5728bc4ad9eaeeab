import pytest

from bot.discord_ui.doctor import check_account
from bot.discord_ui.options import DiscordOptions
from bot.discord_ui.permissions import NEEDED
from bot.discord_ui.webhooks import MOST_WEBHOOKS
from bot.views.status import findings_post
from tests.standins.hall import TOPIC, has, is_statement
from tests.standins.models.script import Refuse


async def test_a_denied_permission_is_named_with_its_channel(hall):
    aoi = hall.guild.add_member("葵", locale="ja")
    for permission in NEEDED:
        channel = hall.guild.add_channel("study")
        channel.deny(hall.discord.bot_user, permission)
        name = permission.replace("_", " ").title().replace(" In ", " in ")
        place = "this channel" if permission == "view_channel" else "#study"

        assert f"I lack {name} in {place}." in await hall.ask(hall.mika, channel, "debate start", topic=TOPIC)
        assert f"✗ The bot lacks {name} in {place}" in await hall.ask(hall.mika, channel, "moothall doctor")
        assert "権限がありません" in await hall.ask(aoi, channel, "debate start", topic=TOPIC)
        assert not channel.messages
    assert not hall.model.count


async def test_a_member_who_cannot_post_cannot_have_the_bot_post(hall):
    hall.channel.deny(hall.mika, "send_messages")
    assert "You cannot post" in await hall.ask(hall.mika, hall.channel, "debate start", topic=TOPIC)


@pytest.mark.parametrize("cause", ["Manage Webhooks", "no room"])
async def test_without_a_webhook_agents_are_labelled_and_the_cause_is_said_once(hall, cause):
    if cause == "no room":
        for _ in range(15):
            hall.channel.add_foreign_webhook()
    else:
        hall.channel.deny(hall.discord.bot_user, "manage_webhooks")
    thread = await hall.rested_debate(rounds=1)

    assert not any(message.webhook_id for message in thread.messages)
    assert len(list(filter(has(cause), thread.messages))) == 1
    cautious = await thread.wait_for(has("### 🔴 Cautious"))
    message, answer = await hall.answered(hall.ren, thread, "Why is that so?", reply_to=cautious)
    assert answer.text.startswith("### 🔴 Cautious")

    await message.delete()
    await hall.discord.until(lambda: "Why is that so?" not in answer.text)
    assert answer.text.startswith("### 🔴 Cautious")


async def test_in_a_nearly_full_channel_one_webhook_serves_every_name(hall):
    for _ in range(14):
        hall.channel.add_foreign_webhook()
    thread = await hall.rested_debate(rounds=1)

    statements = list(filter(is_statement, thread.messages))
    assert len({message.webhook_id for message in statements}) == 1
    assert len({message.author_name for message in statements}) == 3
    _, answer = await hall.answered(hall.ren, thread, "Why?", reply_to=statements[2])
    assert answer.author_name == "🟢 Moderator"


async def test_agents_past_the_sixth_wear_no_other_s_picture_and_a_banned_name_is_repaired(hall, monkeypatch):
    panel = await hall.deps.presets.preset("panel", "en")
    for cast in "abc":
        speakers = tuple(
            speaker.model_copy(update={"id": f"{cast}{number}", "name": f"Discord Historian {cast}{number}"})
            for number, speaker in enumerate(panel.speakers)
        )

        async def preset(*_, speakers=speakers):
            return panel.model_copy(update={"speakers": speakers})

        monkeypatch.setattr(hall.deps.presets, "preset", preset)
        thread = await hall.rested_debate(rounds=1)

    assert len(hall.channel.webhooks) == MOST_WEBHOOKS + 1 == 7
    assert [message.webhook.avatar for message in filter(is_statement, thread.messages)] == [None] * 3
    names = [message.author_name[2:] for message in filter(is_statement, thread.messages)]
    assert names == [f"D·iscord Historian c{number}" for number in range(3)]


async def test_only_an_organisers_doctor_spends_model_calls(hall):
    report = await hall.ask(hall.mika, hall.channel, "moothall doctor")
    assert "every permission" in report
    assert "Manage Server" in report
    assert not hall.model.count

    report = await hall.ask(hall.organiser, hall.channel, "moothall doctor")
    assert all(line.startswith("✓") for line in report.splitlines())
    assert all(part in report for part in ("token", "Intent", "answers", "can tell a good debate"))


async def test_the_doctor_names_a_bad_key_a_poor_judge_and_an_optional_permission(hall):
    hall.model.queue(Refuse("bad_key"))
    assert "OPENAI\\_API\\_KEY" in await hall.ask(hall.organiser, hall.channel, "moothall doctor")

    hall.debater.can_judge = False
    hall.channel.deny(hall.discord.bot_user, "manage_webhooks")
    report = await hall.ask(hall.organiser, hall.channel, "moothall doctor")
    assert "so debates get measures instead of scores" in report
    assert "! The bot lacks Manage Webhooks in #general" in report


async def test_the_terminals_doctor_checks_token_intent_and_channels(empty_hall):
    discord = empty_hall.discord

    async def report(token):
        findings = await check_account(DiscordOptions(token, discord.api_url, discord.gateway_url), "en")
        return "\n".join(line.text for line in findings_post("en", findings).lines)

    assert "every permission" in await report(discord.token)
    discord.message_content = False
    empty_hall.channel.deny(discord.bot_user, "embed_links")
    text = await report(discord.token)
    assert "Intent is off" in text
    assert "✗ The bot lacks Embed Links in Study (#general)" in text
    assert "Reset Token" in await report("wrong")
    discord.violations.clear()  # The wrong token is one.
