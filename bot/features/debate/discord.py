"""Votes, practice and feedback: what a member's button or command does."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, get_args

from bot.core.controls import MAX_TOPIC
from bot.core.echoes import GAP
from bot.core.errors import MoothallError
from bot.core.events import Event
from bot.core.language import language_of_locale, shorten
from bot.core.sources import Document
from bot.discord_ui.access import actor_of, member_of
from bot.discord_ui.client import Moothall
from bot.discord_ui.opening import home_for, require_public
from bot.discord_ui.replies import Interaction, acknowledge, language_for, reply, reply_with
from bot.evidence.marks import without_marks
from bot.features.debate.events import STANCES, Opened, Side, Summarised, VoteRound
from bot.features.debate.service import Debates, Participation, as_debate
from bot.features.debate.views.members import feedback_post
from bot.views.post import Line, Post
from bot.views.strings import say

_VOTES = {f"{ballot}:{stance}": (ballot, stance) for ballot in get_args(VoteRound) for stance in STANCES}


async def start_debate(
    bot: Moothall,
    interaction: Interaction,
    topic: str,
    read: Callable[[], Awaitable[Sequence[Document]]] | None = None,
    inputs: Callable[[Opened], Sequence[Event]] = lambda opened: (),
    **options: Any,
) -> None:
    """Opens a debate in the channel. `read` gives its references, once nothing else has refused it."""
    await acknowledge(interaction)
    service, server = bot.service, await bot.admit(interaction)
    channel = home_for(interaction, await service.policies.settings(server))
    locale = language_of_locale(channel.guild.preferred_locale.value)
    opened = await service.of(Debates).plan(
        server, member_of(interaction.user), topic, locale=locale, **options
    )
    first_inputs, references = inputs(opened), await read() if read else ()
    begin = partial(service.discussions.start, opened, references=references, inputs=first_inputs)
    _, place = await bot.starter.start(channel, opened, begin=begin)
    await reply(
        interaction, Post((Line(say(language_for(interaction), "discord.started"), url=place.link()),))
    )


class TakingPart:
    def __init__(self, bot: Moothall) -> None:
        self._bot = bot
        self._service = bot.service
        bot.buttons.update(
            vote=self._vote,
            done=self._end_turn,
            side=self._press_side,
            feedback=self.give_feedback,
            debate_next=self._debate_next,
        )

    async def take_side(self, interaction: Interaction, side: Side | None, minutes: int | None) -> None:
        await acknowledge(interaction)
        await self._bot.admit(interaction, spends=False)
        headers = await self._service.in_threads([str(interaction.channel_id)])
        if not headers:
            raise MoothallError("practice.needs_topic")
        actor = actor_of(interaction, headers[0])
        turn_comes = await self._service.of(Participation).take_side(headers[0].id, actor, side, minutes)
        joined = "practice.joined" if turn_comes else "practice.joined_later"
        await reply_with(interaction, joined if side else "practice.given_back")

    async def give_feedback(self, interaction: Interaction, discussion: str = "") -> None:
        header = await self._bot.enter(interaction, discussion)
        await self._bot.admit(interaction, spends=False)
        state = await self._service.state(header.id)
        feedback = await self._service.of(Participation).feedback(header, state, member_of(interaction.user))
        await reply(interaction, feedback_post(as_debate(state), feedback))

    async def _vote(self, interaction: Interaction, subject: str) -> None:
        discussion, _, choice = subject.partition(":")
        header, (ballot, stance) = await self._bot.enter(interaction, discussion), _VOTES[choice]
        await self._bot.admit(interaction, spends=False)
        counts = await self._service.of(Participation).vote(
            header.id, member_of(interaction.user), ballot, stance
        )
        key = f"votes.{ballot}_taken" if counts else "votes.second_alone"
        await reply_with(interaction, key, stance=say(language_for(interaction), f"votes.{stance}"))

    async def _end_turn(self, interaction: Interaction, subject: str) -> None:
        discussion, _, turn = subject.partition(":")
        header = await self._bot.enter(interaction, discussion)
        await self._service.of(Participation).end_turn(header.id, actor_of(interaction, header), turn)
        await reply_with(interaction, "practice.done")

    async def _press_side(self, interaction: Interaction, subject: str) -> None:
        await self.take_side(interaction, "for" if subject.endswith(":for") else "against", None)

    async def _debate_next(self, interaction: Interaction, subject: str) -> None:
        discussion, seq, number = subject.split(":")
        header = await self._bot.enter(interaction, discussion)
        require_public(interaction)
        summary = (await self._service.state(header.id)).record(int(seq)).event
        assert isinstance(summary, Summarised)
        if GAP in (question := without_marks(summary.questions[int(number)])):
            raise MoothallError("debate.question_gone")
        await start_debate(self._bot, interaction, shorten(question, MAX_TOPIC))
