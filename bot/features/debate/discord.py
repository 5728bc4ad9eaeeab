"""Votes, practice and feedback: what a member's button or command does."""

from typing import get_args

from bot.core.errors import MoothallError
from bot.core.language import language_of_locale
from bot.discord_ui.access import actor_of, member_of
from bot.discord_ui.client import Moothall
from bot.discord_ui.opening import home_for
from bot.discord_ui.replies import Interaction, acknowledge, language_for, reply, reply_with
from bot.features.debate.events import STANCES, Side, VoteRound
from bot.features.debate.practice import opening_side
from bot.features.debate.service import Debates, Participation, as_debate
from bot.features.debate.views.members import feedback_post
from bot.views.post import Line, Post
from bot.views.strings import say

_VOTES = {f"{ballot}:{stance}": (ballot, stance) for ballot in get_args(VoteRound) for stance in STANCES}


class TakingPart:
    def __init__(self, bot: Moothall) -> None:
        self._bot = bot
        self._service = bot.service
        bot.buttons.update(
            vote=self._vote, done=self._end_turn, side=self._press_side, feedback=self.give_feedback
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

    async def start(
        self, interaction: Interaction, topic: str, side: Side | None, minutes: int | None
    ) -> None:
        await acknowledge(interaction)
        service, server, starter = (
            self._service,
            await self._bot.admit(interaction),
            member_of(interaction.user),
        )
        channel = home_for(interaction, await service.policies.settings(server))
        locale = language_of_locale(channel.guild.preferred_locale.value)
        opened = await service.of(Debates).plan(server, starter, topic, locale=locale, needs_sides=True)
        taken = opening_side(opened, side, minutes)
        _, place = await self._bot.starter.start(
            channel, opened, begin=lambda place: service.discussions.start(opened, place, inputs=[taken])
        )
        started = Line(say(language_for(interaction), "discord.started"), url=place.link())
        await reply(interaction, Post((started,)))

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
