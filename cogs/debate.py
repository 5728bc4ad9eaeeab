"""`/debate …`, and the buttons that do the same."""

import asyncio
import logging
from contextlib import suppress
from zlib import crc32

import discord
from discord import app_commands
from discord.app_commands import Choice, Range
from discord.ext import commands

from bot.core.cast import LEVELS, MAX_ROUNDS
from bot.core.errors import MoothallError, StoreError
from bot.core.feature import formats
from bot.core.language import shorten
from bot.core.sources import Document
from bot.discord_ui.access import actor_of, member_of, require_role, visible_history
from bot.discord_ui.client import Moothall
from bot.discord_ui.commands import LANGUAGES, choice, described
from bot.discord_ui.markup import to_messages
from bot.discord_ui.message_readings import read_for
from bot.discord_ui.opening import place_of
from bot.discord_ui.options import FRONT
from bot.discord_ui.replies import (
    Interaction,
    acknowledge,
    language_for,
    reply,
    reply_with,
    reply_with_export,
)
from bot.discord_ui.say_command import LONGEST_SAID, require_open, say_for_member
from bot.discord_ui.sending import DEADLINE, DISCORD_ERRORS, arguments, within
from bot.discord_ui.threads import closure
from bot.features.debate.discord import TakingPart, start_debate
from bot.features.debate.events import MAX_TURN_MINUTES, SIDES
from bot.features.debate.practice import opening_side
from bot.features.debate.service import Debates
from bot.views.exports.files import export_kinds
from bot.views.post import Line, Post, notice
from bot.views.sources import check_post, sources_post
from bot.views.status import history_line, history_post, listed_title, status_post
from bot.views.strings import say

log = logging.getLogger(__name__)
_IDLE_INTERVAL = 600
_LONGEST_CHOICE = 100
_LONG_TOPIC = "moothall:question:"


def _choice_value(topic: str) -> str:
    """The topic itself, or a token for one that is too long for a choice."""
    return topic if len(topic) <= _LONGEST_CHOICE else f"{_LONG_TOPIC}{crc32(topic.encode(errors='replace'))}"


class Debate(commands.GroupCog, group_name="debate", group_description=described("debate")):
    def __init__(self, bot: Moothall) -> None:
        self.bot = bot
        self.service = bot.service
        bot.buttons.update({"stop": self._stop, "pause": self._pause, "continue": self._resume})
        bot.buttons["thinking"] = self._reveal_thinking
        self._taking_part = TakingPart(bot)

    async def cog_load(self) -> None:
        if self.bot.options.idle_hours:
            self.bot.tasks.start(self._close_idle_debates())

    @app_commands.command(description=described("start"))
    @app_commands.describe(
        **{
            name: described(name)
            for name in ("topic", "rounds", "preset", "url", "language", "sources", "level", "file")
        }
    )
    @app_commands.describe(research=described("research.about_findings"))
    @app_commands.choices(
        language=LANGUAGES,
        sources=[choice(f"commands.{name}", name) for name in ("search", "readings")],
        level=[choice(f"commands.{name}", name) for name in LEVELS],
    )
    async def start(
        self,
        interaction: Interaction,
        topic: str,
        rounds: Range[int, 1, MAX_ROUNDS] | None = None,
        preset: str | None = None,
        url: str | None = None,
        language: str | None = None,
        sources: str | None = None,
        research: str | None = None,
        level: str = "general",
        file: discord.Attachment | None = None,
    ) -> None:
        async def read() -> list[Document]:
            references = [await read_for(interaction, self.service, each) for each in (file, url) if each]
            if research:
                references += await self.service.findings(
                    (await self.bot.discussion(interaction, research)).id
                )
            return references

        if topic.startswith(_LONG_TOPIC):
            await acknowledge(interaction)
            offered = await self.service.of(Debates).open_questions(place_of(interaction))
            if not (topic := {_choice_value(each): each for each in offered}.get(topic, "")):
                raise MoothallError("debate.question_gone")
        await start_debate(
            self.bot,
            interaction,
            topic,
            read,
            rounds=rounds,
            preset=preset,
            language=language,
            readings_only=sources == "readings",
            level=level,
        )

    @start.autocomplete("topic")
    async def suggest_topics(self, interaction: Interaction, typed: str) -> list[Choice[str]]:
        topics = say(language_for(interaction), "discord.topics").splitlines()
        with suppress(MoothallError):
            self.bot.server_of(interaction)
            topics[:0] = await self.service.of(Debates).open_questions(place_of(interaction))
        matching = [topic for topic in topics if typed.strip().casefold() in topic.casefold()]
        # First, so that Enter sends what was typed. One too long for a choice matches none, and is sent too.
        fits = typed.strip() and len(typed) <= _LONGEST_CHOICE
        own = [typed.strip()] if fits and typed.strip() not in matching else []
        return [Choice(name=shorten(t, _LONGEST_CHOICE), value=_choice_value(t)) for t in (*own, *matching)]

    @start.autocomplete("research")
    async def suggest_tasks(self, interaction: Interaction, typed: str) -> list[Choice[str]]:
        if not self.bot.options.allows(interaction.guild_id):
            return []
        headers = await visible_history(interaction, self.service, str(interaction.guild_id), typed)
        tasks = (header for header in headers if formats()[header.format].findings)
        return [Choice(name=history_line(language_for(interaction), h), value=h.id) for h in tasks]

    @start.autocomplete("preset")
    async def suggest_presets(self, interaction: Interaction, typed: str) -> list[Choice[str]]:
        return await self.bot.preset_choices(typed)

    @app_commands.command(description=described("stop"))
    async def stop(self, interaction: Interaction) -> None:
        await self._stop(interaction, "")

    @app_commands.command(description=described("pause"))
    async def pause(self, interaction: Interaction) -> None:
        await self._pause(interaction, "")

    @app_commands.command(name="continue", description=described("continue"))
    @app_commands.describe(rounds=described("more_rounds"), id=described("id"))
    async def resume(
        self, interaction: Interaction, rounds: Range[int, 1, MAX_ROUNDS] | None = None, id: str = ""
    ) -> None:
        await self._resume(interaction, id, rounds)

    @app_commands.command(description=described("status"))
    @app_commands.describe(id=described("id"))
    async def status(self, interaction: Interaction, id: str = "") -> None:
        header = await self.bot.enter(interaction, id)
        state, standing = await self.service.state(header.id), await self.service.standing(header.id)
        await reply(interaction, status_post(language_for(interaction), state, standing))

    @app_commands.command(name="fetch-url", description=described("fetch_url"))
    @app_commands.describe(url=described("url"))
    async def fetch_url(self, interaction: Interaction, url: str) -> None:
        header = await self.bot.enter(interaction)
        await require_open(self.bot, interaction, header)
        document = await read_for(interaction, self.service, url)
        await self.service.discussions.add_reference(header.id, member_of(interaction.user), document)
        await reply_with(interaction, "discord.reference_added", title=document.title)

    @app_commands.command(description=described("list_sources"))
    @app_commands.describe(remove=described("remove_source"))
    async def sources(self, interaction: Interaction, remove: Range[int, 1, 999] | None = None) -> None:
        header = await self.bot.enter(interaction)
        state = await self.service.state(header.id)
        if remove is None:
            await reply(interaction, sources_post(language_for(interaction), state))
            return
        actor = actor_of(interaction, header)
        is_shown = await self.bot.listener.apply(
            lambda: self.service.privacy.remove_source(header, state, remove, actor)
        )
        key = "discord.reference_removed" if is_shown else "discord.reference_still_shown"
        await reply_with(interaction, key, number=remove)

    @app_commands.command(description=described("check"))
    @app_commands.describe(quote=described("quote"))
    async def check(self, interaction: Interaction, quote: str) -> None:
        state = await self.service.state((await self.bot.enter(interaction)).id)
        citation = await self.service.check_quote(state, quote)
        await reply(interaction, check_post(language_for(interaction), state.sources, citation))

    @app_commands.command(description=described("order"))
    @app_commands.describe(text=described("order_text"))
    async def order(self, interaction: Interaction, text: str) -> None:
        header = await self.bot.enter(interaction)
        await self.bot.admit(interaction)
        await self.service.of(Debates).order(header.id, actor_of(interaction, header), text)
        await reply_with(interaction, "chair.order_taken")

    @app_commands.command(name="reveal-thinking", description=described("reveal_thinking"))
    async def reveal_thinking(self, interaction: Interaction) -> None:
        await self._reveal_thinking(interaction, "")

    @app_commands.command(name="say", description=described("say"))
    @app_commands.describe(text=described("text"))
    async def contribute(self, interaction: Interaction, text: Range[str, 1, LONGEST_SAID]) -> None:
        await say_for_member(self.bot, interaction, text)

    @app_commands.command(description=described("practice.command"))
    @app_commands.describe(side=described("practice.side"), topic=described("practice.topic"))
    @app_commands.describe(minutes=described("practice.minutes_option"))
    @app_commands.choices(
        side=[*(choice(f"debate.role_{side}", side) for side in SIDES), choice("practice.leave", "leave")]
    )
    async def practice(
        self,
        interaction: Interaction,
        side: str,
        topic: str | None = None,
        minutes: Range[int, 1, MAX_TURN_MINUTES] | None = None,
    ) -> None:
        taken = next((each for each in SIDES if each == side), None)
        if topic is None:
            await self._taking_part.take_side(interaction, taken, minutes)
        else:
            await start_debate(
                self.bot,
                interaction,
                topic,
                inputs=lambda opened: [opening_side(opened, taken, minutes)],
                needs_sides=True,
            )

    @app_commands.command(description=described("feedback.command"))
    async def feedback(self, interaction: Interaction) -> None:
        await self._taking_part.give_feedback(interaction)

    @app_commands.command(description=described("history"))
    async def history(self, interaction: Interaction) -> None:
        await acknowledge(interaction)
        visible = await visible_history(interaction, self.service, self.bot.server_of(interaction))
        await reply(interaction, history_post(language_for(interaction), visible, lambda h: h.place.link()))

    @app_commands.command(description=described("exports.command"))
    @app_commands.describe(format=described("exports.format"), id=described("id"))
    @app_commands.choices(format=[Choice(name=kind, value=kind) for kind in export_kinds()])
    async def export(self, interaction: Interaction, format: str = "md", id: str = "") -> None:
        await reply_with_export(interaction, self.service, await self.bot.enter(interaction, id), format)

    @app_commands.command(description=described("delete"))
    @app_commands.describe(id=described("id"))
    async def delete(self, interaction: Interaction, id: str = "") -> None:
        header = await self.bot.enter(interaction, id)
        state, actor = await self.service.state(header.id), actor_of(interaction, header)
        await self.service.privacy.delete(header.id, actor)
        await reply_with(
            interaction, "discord.deleted", title=listed_title(language_for(interaction), header)
        )
        # Members would otherwise go on writing to nobody. An archived thread is not in the cache.
        thread = self.bot.get_channel(int(header.place.thread))
        if isinstance(thread, discord.Thread) and not (state.ended or closure(thread)):
            [farewell] = to_messages(
                notice(say(state.language, "discord.deleted_by", name=actor.member.name))
            )
            with suppress(*DISCORD_ERRORS):
                await within(thread.send(**arguments(farewell)), DEADLINE)

    @resume.autocomplete("id")
    @status.autocomplete("id")
    @export.autocomplete("id")
    @delete.autocomplete("id")
    async def suggest_discussions(self, interaction: Interaction, typed: str) -> list[Choice[str]]:
        if not self.bot.options.allows(interaction.guild_id):
            return []
        headers = await visible_history(interaction, self.service, str(interaction.guild_id), typed)
        return [Choice(name=history_line(language_for(interaction), h), value=h.id) for h in headers]

    async def _stop(self, interaction: Interaction, discussion: str) -> None:
        header = await self.bot.enter(interaction, discussion)
        await self.bot.recovery.until_heard(header)
        await self.service.discussions.stop(header.id, actor_of(interaction, header))
        await reply_with(interaction, "discord.finished" if header.status == "resting" else "discord.stopped")

    async def _pause(self, interaction: Interaction, discussion: str) -> None:
        header = await self.bot.enter(interaction, discussion)
        await self.service.discussions.pause(header.id, actor_of(interaction, header))
        await reply_with(interaction, "discord.paused")

    async def _resume(self, interaction: Interaction, discussion: str, rounds: int | None = None) -> None:
        header = await self.bot.enter(interaction, discussion)
        await self.bot.admit(interaction)
        await require_role(self.service, header, interaction.user)
        await self.service.discussions.resume(header.id, actor_of(interaction, header), rounds)
        done = Line(say(language_for(interaction), "discord.continued"), url=header.place.link())
        await reply(interaction, Post((done,)))

    async def _reveal_thinking(self, interaction: Interaction, discussion: str) -> None:
        header = await self.bot.enter(interaction, discussion)
        await self.bot.admit(interaction)
        number, is_coming = await self.service.of(Debates).reveal_thinking(
            header.id, member_of(interaction.user)
        )
        await reply_with(
            interaction, "discord.will_reveal" if is_coming else "discord.will_reveal_later", round=number
        )

    async def _close_idle_debates(self) -> None:
        while True:
            # First, so that what members wrote while the bot was down has been read.
            await asyncio.sleep(_IDLE_INTERVAL)
            servers = [
                str(g.id) for g in self.bot.guilds if self.bot.options.allows(g.id) and not g.unavailable
            ]
            try:
                await self.service.of(Debates).close_idle(FRONT, servers, self.bot.options.idle_hours)
            except StoreError as error:
                log.warning("Idle debates could not be closed yet: %s", error.key)


async def setup(bot: Moothall) -> None:
    await bot.add_cog(Debate(bot))
