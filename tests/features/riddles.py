"""A whole format in one file: a riddler answers the topic, and then each message, with a riddle."""

from functools import partial
from typing import Literal

from discord import app_commands

from bot.chat_api.chair import Chair, chair
from bot.cli.launch import launch
from bot.cli.terminal import open_terminal
from bot.core.cast import Persona
from bot.core.discussion import Place
from bot.core.events import Contributed, Event, Opening, Resumed
from bot.core.feature import Format
from bot.core.model import ModelRequest
from bot.core.state import State
from bot.core.steps import Step
from bot.discord_ui.access import member_of
from bot.discord_ui.opening import home_for
from bot.discord_ui.replies import acknowledge, reply_with
from bot.engine.service import FeatureService
from bot.terminal.repl import FRONT, operator
from bot.views.post import Line, Post, notice
from bot.views.posts import common_post

RIDDLER = Persona(id="riddler", name="Riddler", colour="#336699", character="You answer with a riddle.")


class RiddlesOpened(Opening):
    kind: Literal["riddles"] = "riddles"
    format: str = "riddles"


class Riddled(Event):
    kind: Literal["riddle"] = "riddle"
    text: str
    seen: int

    def reworded(self, change):
        return self.model_copy(update={"text": change(self.text)})


class RiddlesState(State):
    cast = (RIDDLER,)

    def rests_after(self, event):
        if isinstance(event, Riddled):
            return all(seq <= event.seen for seq in self.pending)
        return self.rested and not isinstance(event, Contributed | Resumed)

    def apply(self, record):
        super().apply(record)
        if isinstance(record.event, Riddled):
            self.pending = {seq: point for seq, point in self.pending.items() if seq > record.event.seen}


class Riddles(FeatureService):
    async def perform(self, state, step, account, streams):
        seen, words = state.last_seq, " ".join(point.text for point in state.pending.values())
        request = ModelRequest(RIDDLER.character, words or state.opened.topic, max_tokens=100)
        return [Riddled(text=(await self._deps.speaker.call(account, "riddle", request)).text, seen=seen)]


def post(state, record, how_to_join):
    if isinstance(record.event, RiddlesOpened):
        return notice(f"Riddles on {record.event.topic}")
    if isinstance(record.event, Riddled):
        return Post((Line(record.event.text),), RIDDLER)
    return common_post(state, record, "debate")


FEATURE = Format(
    name="riddles",
    events=(RiddlesOpened, Riddled),
    begin=RiddlesState,
    next_step=lambda state: None if state.rested else Step(),
    handler=lambda service: service.of(Riddles),
    post=post,
    cogs=(__name__,),
)


async def setup(bot):
    @app_commands.command(description="Hear riddles")
    async def riddles(interaction, topic: str):
        await acknowledge(interaction)
        channel = home_for(interaction, await bot.service.policies.settings(await bot.admit(interaction)))
        await bot.starter.start(
            channel, RiddlesOpened(author=member_of(interaction.user), topic=topic, language="en")
        )
        await reply_with(interaction, "discord.started")

    bot.tree.add_command(riddles)


async def _in_terminal(topic, context):
    async with open_terminal(context, as_json=False) as terminal:
        opened = RiddlesOpened(author=operator("en").member, topic=topic, language="en")
        return await terminal.follow(await terminal.service.discussions.start(opened, Place(FRONT)))


def riddles(topic: str):
    launch(partial(_in_terminal, topic))


COMMANDS = (riddles,)


class RiddlesChair(Chair):
    @classmethod
    async def models(cls, service):
        return {"riddles": "riddles"}

    @classmethod
    async def plan(cls, service, model, message, language):
        return RiddlesOpened(author=chair(language), topic=message, language=language)


CHAIR = RiddlesChair
