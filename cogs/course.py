"""`/readings`, `/ask` and `/quiz`, their buttons, and the message menus that add a reading or debate it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import discord
from discord import app_commands
from discord.app_commands import Choice, Range
from discord.ext import commands

from bot.core.controls import MAX_TOPIC
from bot.core.discussion import Place
from bot.core.errors import MoothallError
from bot.core.events import ReferenceAdded
from bot.core.language import language_of, shorten
from bot.core.sources import Document
from bot.discord_ui.access import account_of, member_of, moderator_of
from bot.discord_ui.client import Moothall
from bot.discord_ui.commands import described
from bot.discord_ui.markup import to_messages, unescape
from bot.discord_ui.message_readings import read_for
from bot.discord_ui.messages import Reading, links_in, own_words, readings_of, words_of
from bot.discord_ui.opening import channel_of, place_of, require_listed, require_public
from bot.discord_ui.replies import (
    Interaction,
    acknowledge,
    language_for,
    may_post,
    reply,
    reply_with,
    require_attachments,
)
from bot.discord_ui.sending import DISCORD_ERRORS, arguments
from bot.features.course import views
from bot.features.course.quiz import LAST_DEBATE, Quizzes, Taker
from bot.features.course.service import Courses, passage_pointer
from bot.features.debate.discord import start_debate
from bot.views.post import Button, Card, Line, Post
from bot.views.strings import explain, say

_MOST_AT_ONCE = 10


class Readings(commands.GroupCog, group_name="readings", group_description=described("course.readings")):
    def __init__(self, bot: Moothall) -> None:
        self.bot = bot
        self.courses = bot.service.of(Courses)
        for key, callback in (("menu_add", self._add_from_message), ("menu_debate", self._debate_message)):
            bot.tree.add_command(app_commands.ContextMenu(name=described(f"course.{key}"), callback=callback))

    @app_commands.command(description=described("course.add"))
    @app_commands.describe(url=described("url"), file=described("file"))
    async def add(
        self, interaction: Interaction, url: str | None = None, file: discord.Attachment | None = None
    ) -> None:
        await self._add(interaction, [each for each in (file, url) if each], "course.needs_url_or_file")

    @app_commands.command(name="list", description=described("course.list"))
    async def list_readings(self, interaction: Interaction) -> None:
        await acknowledge(interaction)
        self.bot.server_of(interaction)
        readings = await self.courses.readings(place_of(interaction))
        await reply(interaction, views.readings_post(language_for(interaction), readings, "course.none"))

    @app_commands.command(description=described("course.remove"))
    @app_commands.describe(number=described("course.number"))
    async def remove(self, interaction: Interaction, number: Range[int, 1, 1_000_000]) -> None:
        await acknowledge(interaction)
        self.bot.server_of(interaction)
        actor = moderator_of(interaction)
        removed = await self.courses.remove(place_of(interaction), number, actor)
        await reply_with(interaction, "course.removed", title=removed.details.title)

    @remove.autocomplete("number")
    async def suggest(self, interaction: Interaction, typed: str) -> list[Choice[int]]:
        return [Choice(name=name, value=n) for n, name in await _matching(self.bot, interaction, str(typed))]

    @commands.Cog.listener()
    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        remove = partial(self.courses.remove_courses, str(channel.guild.id), str(channel.id))
        self.bot.tasks.start(self.bot.service.retrying(remove))

    @commands.Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        self.bot.tasks.start(self.bot.service.retrying(partial(self.courses.remove_courses, str(guild.id))))

    async def _add_from_message(self, interaction: Interaction, message: discord.Message) -> None:
        owner = "" if message.author.bot else str(message.author.id)
        found = list(dict.fromkeys((*readings_of(message), *links_in(message))))
        await self._add(interaction, found[:_MOST_AT_ONCE], "course.nothing_in_message", owner)

    async def _add(
        self, interaction: Interaction, found: Sequence[Reading], if_none: str, owner: str = ""
    ) -> None:
        place, language = await _enter(self.bot, interaction, spends=False), language_for(interaction)
        require_public(interaction)
        if not may_post(interaction):
            raise MoothallError("course.cannot_post")
        if not found:
            raise MoothallError(if_none)
        adder, lines = str(interaction.user.id), []
        async with self.bot.one_at_a_time(interaction):
            with self.bot.listener.readings.stopped_by_erasure(adder, owner):
                for each in found:
                    try:
                        document = await read_for(interaction, self.bot.service, each)
                        lines += views.added_lines(
                            language, *await self.courses.add(place, document, adder, owner)
                        )
                    except MoothallError as error:
                        lines.append(Line(explain(language, error)))
        await reply(interaction, Post(tuple(lines)))

    async def _debate_message(self, interaction: Interaction, message: discord.Message) -> None:
        await _enter(self.bot, interaction)
        require_public(interaction)
        text, author = own_words(await words_of(message)), member_of(message.author)
        documents = [Document(say(language_for(interaction), "course.whole_message"), text)] * (
            len(text) > MAX_TOPIC
        )
        async with self.bot.one_at_a_time(interaction):
            with self.bot.listener.readings.stopped_by_erasure(author.id):
                for each in list(dict.fromkeys((*readings_of(message), *links_in(message))))[:_MOST_AT_ONCE]:
                    # Its words can be debated without a link that is dead.
                    with suppress(*[MoothallError] * bool(text)):
                        documents.append(await read_for(interaction, self.bot.service, each))
        cards = (embed.title or "" for embed in message.embeds)
        topic = text or next(filter(None, (*(each.title for each in documents), *cards)), "")
        # They stay their author's, who can erase them.
        added = [ReferenceAdded.of(each, author) for each in documents]
        await start_debate(self.bot, interaction, shorten(topic, MAX_TOPIC), inputs=lambda opened: added)


class Study(commands.Cog):
    def __init__(self, bot: Moothall) -> None:
        self.bot = bot
        self.quizzes = bot.service.of(Quizzes)
        bot.buttons.update(
            ask_passage=self._show_passage, ask_debate=self._debate_question, ask_delete=self._delete_answer
        )
        bot.buttons.update(quiz_answer=self._answer, quiz_next=self._next, quiz_export=self._export)

    @app_commands.command(description=described("course.ask"))
    @app_commands.describe(question=described("course.ask_question"), private=described("course.ask_private"))
    async def ask(
        self, interaction: Interaction, question: Range[str, 1, MAX_TOPIC], private: bool = False
    ) -> None:
        place, account = await _enter(self.bot, interaction), account_of(interaction)
        language = language_of(question) or language_for(interaction)
        async with self.bot.one_at_a_time(interaction):
            questions = await self.bot.service.questions_at(place, question, language, account)
            answer, text = await questions.answer(question), partial(say, language)
        buttons = [Button("ask_debate", text("course.button_debate"))]
        if pointer := passage_pointer(questions.sources, answer):
            buttons.insert(0, Button("ask_passage", text("course.button_passage"), argument=pointer))
        lines = (
            Line(" ".join(question.split()), "quote"),
            *views.answer_lines(language, questions.sources, answer),
        )
        post = Post(card=Card(text("course.answer_title"), lines), buttons=tuple(buttons))
        if private or not may_post(interaction):
            await reply(interaction, post)
            return
        # The first response is private, so that errors are. Once it is given, a follow-up can be public.
        await reply_with(interaction, "course.answered")
        for part in to_messages(
            replace(
                post,
                buttons=(
                    *buttons,
                    Button("ask_delete", text("course.button_delete"), argument=str(interaction.user.id)),
                ),
            )
        ):
            await interaction.followup.send(**arguments(part))
        with suppress(*DISCORD_ERRORS):
            await interaction.delete_original_response()

    @app_commands.command(description=described("course.quiz"))
    @app_commands.describe(reading=described("course.quiz_reading"))
    async def quiz(self, interaction: Interaction, reading: str = "") -> None:
        await _enter(self.bot, interaction, spends=False)
        async with self.bot.one_at_a_time(interaction):
            first, *rest = await self.quizzes.start(_taker(interaction), reading.strip().lower())
        await reply(
            interaction, views.question_post(language_for(interaction), first, 1, [q.id for q in rest])
        )

    @quiz.autocomplete("reading")
    async def suggest(self, interaction: Interaction, typed: str) -> list[Choice[str]]:
        readings = [
            Choice(name=name, value=str(n)) for n, name in await _matching(self.bot, interaction, typed)
        ]
        return [
            *readings[:24],
            Choice(name=say(language_for(interaction), "course.last_debate"), value=LAST_DEBATE),
        ]

    async def _show_passage(self, interaction: Interaction, subject: str) -> None:
        place, language = await _enter(self.bot, interaction, spends=False), language_for(interaction)
        await reply(
            interaction,
            views.passage_post(
                language, *await self.bot.service.of(Courses).passage(place, subject.lstrip(":"))
            ),
        )

    async def _debate_question(self, interaction: Interaction, _: str) -> None:
        require_public(interaction)
        assert interaction.message
        # The question is not stored, so it is read back from the card.
        quoted = (interaction.message.embeds[0].description or "").partition("\n")[0]
        await start_debate(self.bot, interaction, unescape(quoted.removeprefix("> ")))

    async def _delete_answer(self, interaction: Interaction, subject: str) -> None:
        if subject.lstrip(":") != str(interaction.user.id) and not interaction.permissions.manage_messages:
            raise MoothallError("course.not_your_question")
        await interaction.response.defer()
        await interaction.delete_original_response()

    async def _answer(self, interaction: Interaction, subject: str) -> None:
        await interaction.response.defer()
        self.bot.server_of(interaction)
        taker, (option, number, question_id, *rest) = _taker(interaction), subject.lstrip(":").split(":")
        question = await self.quizzes.question(taker.place, question_id)
        review = await self.quizzes.answer(taker, question, int(option))
        await reply(
            interaction, views.result_post(taker.language, question, int(option), review, int(number), rest)
        )

    async def _next(self, interaction: Interaction, subject: str) -> None:
        await interaction.response.defer()
        self.bot.server_of(interaction)
        number, question_id, *rest = subject.lstrip(":").split(":")
        question = await self.quizzes.question(place_of(interaction), question_id)
        await reply(interaction, views.question_post(language_for(interaction), question, int(number), rest))

    async def _export(self, interaction: Interaction, _: str) -> None:
        place = await _enter(self.bot, interaction, spends=False)
        require_attachments(interaction)
        cards = views.anki_file(await self.quizzes.all_questions(place))
        await reply(
            interaction, Post((Line(say(language_for(interaction), "course.import_how")),), files=(cards,))
        )


async def _enter(bot: Moothall, interaction: Interaction, spends: bool = True) -> Place:
    await acknowledge(interaction)
    require_listed(
        channel_of(interaction), await bot.service.policies.settings(await bot.admit(interaction, spends))
    )
    return place_of(interaction)


def _taker(interaction: Interaction) -> Taker:
    return Taker(
        place_of(interaction), str(interaction.user.id), language_for(interaction), account_of(interaction)
    )


async def _matching(bot: Moothall, interaction: Interaction, typed: str) -> list[tuple[int, str]]:
    """The numbers and names of the channel's readings that hold what was typed, the newest first."""
    with suppress(MoothallError):
        bot.server_of(interaction)
        readings = reversed(await bot.service.of(Courses).readings(place_of(interaction)))
        names = {
            r.number: shorten(views.reading_line(language_for(interaction), r).text, 100) for r in readings
        }
        return [(n, name) for n, name in names.items() if typed.strip().casefold() in name.casefold()][:25]
    return []


async def setup(bot: Moothall) -> None:
    await bot.add_cog(Readings(bot))
    await bot.add_cog(Study(bot))
