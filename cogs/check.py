"""The message menu's "Check against the readings"."""

from dataclasses import replace

import discord
from discord import app_commands

from bot.discord_ui.access import account_of
from bot.discord_ui.client import Moothall
from bot.discord_ui.commands import described
from bot.discord_ui.messages import own_words, words_of
from bot.discord_ui.opening import place_of
from bot.discord_ui.replies import Interaction, acknowledge, language_for, reply, share
from bot.views.post import Button
from bot.views.questions import claim_post
from bot.views.strings import say


async def setup(bot: Moothall) -> None:
    async def check(interaction: Interaction, message: discord.Message) -> None:
        await acknowledge(interaction)
        await bot.admit(interaction)
        place, language = place_of(interaction), language_for(interaction)
        claim, account = own_words(await words_of(message)), account_of(interaction)
        async with bot.one_at_a_time(interaction):
            questions = await bot.service.questions_at(place, claim, language, account)
            found = await questions.check_claim(claim)
        post = claim_post(language, questions.sources, found, message.jump_url)
        await reply(interaction, replace(post, buttons=(Button("share", say(language, "questions.share")),)))

    bot.tree.add_command(app_commands.ContextMenu(name=described("questions.menu_check"), callback=check))
    bot.buttons["share"] = share
