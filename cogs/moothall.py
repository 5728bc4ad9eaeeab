"""`/moothall …`: help, the doctor, usage, privacy and a server's settings."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

import discord
from discord import app_commands
from discord.app_commands import Choice, Range
from discord.ext import commands

from bot.core.causes import Cause, finding
from bot.discord_ui.access import is_organiser, require_organiser, visible
from bot.discord_ui.client import Moothall
from bot.discord_ui.commands import LANGUAGES, ChannelId, choice, described
from bot.discord_ui.doctor import check_channel, check_intent, check_public
from bot.discord_ui.opening import channel_of
from bot.discord_ui.replies import Interaction, acknowledge, language_for, reply, reply_with
from bot.discord_ui.settings import RESETTABLE, SERVER_CAPS, Changes, changed, settings_post
from bot.views.post import Button, Card, Line, Post, notice
from bot.views.posts import cause_text, what_is_searched, where_text_goes
from bot.views.status import findings_post, usage_post
from bot.views.strings import say

_FORGET_WAITS = (5, 600)


class General(commands.GroupCog, group_name="moothall", group_description=described("moothall")):
    def __init__(self, bot: Moothall) -> None:
        self.bot = bot
        self.service = bot.service
        bot.buttons["forget"] = self._forget

    @app_commands.command(description=described("help"))
    async def help(self, interaction: Interaction) -> None:
        *body, footer = say(language_for(interaction), "discord.help_card").splitlines()
        lines = (*(Line(text, "text" if "/" in text else "heading") for text in body), Line(footer, "note"))
        await reply(interaction, Post(card=Card("Moothall", lines)))

    @app_commands.command(description=described("doctor"))
    async def doctor(self, interaction: Interaction) -> None:
        await acknowledge(interaction)
        server, language = self.bot.server_of(interaction), language_for(interaction)
        channel, settings = channel_of(interaction), await self.service.policies.settings(server)
        assert self.bot.user
        findings = [
            finding("ok", "doctor.token", name=self.bot.user.name),
            check_intent(self.bot.intents.message_content),
            *check_channel(channel, settings, language),
        ]
        for check in self.bot.checks:
            findings += await check(interaction)
        # Trying the model counts against the server's caps, which no member may use up this way.
        if is_organiser(interaction):
            findings += check_public(self.bot.application, self.bot.options)
            findings += await self.service.check(server, language)
        else:
            findings.append(finding("warning", "discord.model_unchecked"))
        await reply(interaction, findings_post(language, findings))

    @app_commands.command(description=described("usage"))
    async def usage(self, interaction: Interaction) -> None:
        await acknowledge(interaction)
        report = await self.service.usage(self.bot.server_of(interaction))
        seen = {h.id: h for h in await visible(interaction, self.service, report.headers.values())}
        await reply(interaction, usage_post(language_for(interaction), replace(report, headers=seen)))

    @app_commands.command(description=described("privacy"))
    async def privacy(self, interaction: Interaction) -> None:
        language, days = language_for(interaction), self.bot.options.retention_days
        await reply_with(
            interaction,
            "discord.privacy",
            sent=" ".join(
                (
                    where_text_goes(language, self.service.discussions.recipients),
                    *what_is_searched(language, self.service.search_recipients),
                )
            ),
            retention=say(language, "discord.retention" if days else "discord.no_retention", days=days),
        )

    @app_commands.command(description=described("forget"))
    async def forget(self, interaction: Interaction) -> None:
        language = language_for(interaction)
        confirm = Button("forget", say(language, "discord.forget_button"), primary=True)
        await reply(interaction, notice(say(language, "discord.forget_confirm"), confirm))

    @app_commands.command(description=described("settings"))
    @app_commands.describe(
        language=described("server_language"),
        preset=described("default_preset"),
        **{
            name: described(name)
            for name in (
                "allow_channel",
                "remove_channel",
                "allow_role",
                "remove_role",
                "pace",
                "cap",
                "limit",
                "reset",
            )
        },
    )
    @app_commands.choices(
        language=LANGUAGES,
        cap=[choice(f"server.{name}", name) for name in SERVER_CAPS],
        reset=[choice(f"server.{name}", name) for name in RESETTABLE],
    )
    async def settings(
        self,
        interaction: Interaction,
        allow_channel: ChannelId | None = None,
        remove_channel: ChannelId | None = None,
        allow_role: discord.Role | None = None,
        remove_role: discord.Role | None = None,
        language: str | None = None,
        pace: Range[float, 0, 600] | None = None,
        preset: str | None = None,
        cap: str | None = None,
        limit: Range[float, 0, 1_000_000_000] | None = None,
        reset: str | None = None,
    ) -> None:
        await acknowledge(interaction)
        server, policies = self.bot.server_of(interaction), self.service.policies
        allowed, removed = (role.id if role else None for role in (allow_role, remove_role))
        if preset is not None:
            preset = (await self.service.preset(preset, "en")).name
        changes = Changes(
            allow_channel, remove_channel, allowed, removed, language, pace, preset, cap, limit, reset
        )
        current = await policies.settings(server)
        if (settings := changed(current, changes, policies.operator_caps)) != current:
            require_organiser(interaction)
            await policies.save(server, settings)
        assert interaction.guild
        post = settings_post(
            language_for(interaction), interaction.guild, settings, await policies.caps(server)
        )
        await reply(interaction, post)

    @settings.autocomplete("preset")
    async def suggest_presets(self, interaction: Interaction, typed: str) -> list[Choice[str]]:
        return await self.bot.preset_choices(typed)

    async def _forget(self, interaction: Interaction, _: str) -> None:
        """Erases the member's words. Anyone may ask, on any server the bot is in, whatever its settings."""
        await interaction.response.defer()
        member, language = str(interaction.user.id), language_for(interaction)
        await self.bot.listener.readings.drop(member=member)
        erased, others = await self.service.forget(member)
        # Those of an earlier request too, if they are still to be done.
        revising = {}
        for revision in await self.service.privacy.revisions.unfinished_for(member):
            if header := await self.service.header(revision.discussion):
                revising[self.bot.tasks.start(self.bot.reviser.revise(revision))] = header.place.link()
        # Once soon, and again if the posts took longer than that.
        for seconds in _FORGET_WAITS:
            waiting = (await asyncio.wait(revising, timeout=seconds))[1] if revising else set()
            left = [link for task, link in revising.items() if task in waiting or not task.result()]
            await reply(interaction, _forgotten_post(language, max(len(erased), len(revising)), others, left))
            if not waiting:
                return


def _forgotten_post(language: str, discussions: int, others: Sequence[Cause], left: Sequence[str]) -> Post:
    """Says "erased" only if no thread is `left` in which the bot's posts still show the words."""
    said = [say(language, "discord.still_shown" if left else "discord.forgotten", count=discussions)]
    lines = [Line(text) for text in said if discussions]
    lines += (
        Line(say(language, "discord.thread_number", number=n), url=url) for n, url in enumerate(left, 1)
    )
    lines += (Line(cause_text(language, cause)) for cause in others)
    return Post(tuple(lines) or (Line(say(language, "discord.nothing_to_forget")),))


async def setup(bot: Moothall) -> None:
    await bot.add_cog(General(bot))
