"""The least that a debate bot could do: one model call and one webhook post per turn, and no store.

It keeps the same pace as Moothall, in the same way: the next statement is written while the last is read.
"""

import asyncio
import os
import time
from collections import deque
from itertools import cycle

import aiohttp
import discord
import yarl
from discord import app_commands

PACE = float(os.environ["MOOTHALL_PACE"])
MODEL_URL = f"{os.environ['OPENAI_BASE_URL']}/chat/completions"


class Relay(discord.Client):
    def __init__(self):
        intents = discord.Intents(guilds=True, guild_messages=True, message_content=True)
        super().__init__(intents=intents, max_messages=None, guild_ready_timeout=0.5)
        self.tree = app_commands.CommandTree(self)
        self.webhooks = {}

    async def setup_hook(self):
        self.model = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))
        self.tree.add_command(Debate())
        await self.tree.sync()

    async def hold_debate(self, thread, topic):
        if thread.parent_id not in self.webhooks:
            self.webhooks[thread.parent_id] = asyncio.create_task(thread.parent.create_webhook(name="Relay"))
        webhook, history, due = await self.webhooks[thread.parent_id], deque(maxlen=6), 0
        for name in cycle(("Promoter", "Cautious", "Moderator")):
            messages = [
                {"role": "system", "content": f"You are {name} in a debate. {topic}"},
                {"role": "user", "content": "\n".join(history) or "Begin."},
            ]
            async with self.model.post(MODEL_URL, json={"model": "scripted", "messages": messages}) as reply:
                history.append((await reply.json())["choices"][0]["message"]["content"])
            await asyncio.sleep(due - time.monotonic())
            await webhook.send(history[-1], username=name, thread=thread, wait=True)
            due = time.monotonic() + PACE


class Debate(app_commands.Group):
    @app_commands.command()
    async def start(self, interaction: discord.Interaction, topic: str, rounds: int):
        await interaction.response.defer(ephemeral=True)
        thread = await (await interaction.channel.send(topic)).create_thread(name=topic)
        await interaction.followup.send(thread.jump_url)
        await interaction.client.hold_debate(thread, topic)

    @app_commands.command()
    async def status(self, interaction: discord.Interaction):
        await interaction.response.send_message("Running", ephemeral=True)


if __name__ == "__main__":
    discord.http.Route.BASE = os.environ["MOOTHALL_DISCORD_API_URL"]
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(os.environ["MOOTHALL_DISCORD_GATEWAY_URL"])
    Relay().run(os.environ["DISCORD_TOKEN"], log_handler=None)
