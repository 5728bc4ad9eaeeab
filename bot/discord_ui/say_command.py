"""`/debate say`: a contribution without the message-content intent."""

import asyncio

from bot.core.discussion import Header
from bot.core.errors import MoothallError, StoreError
from bot.core.events import Contributed
from bot.core.feature import formats
from bot.discord_ui.access import actor_of, member_of, require_role
from bot.discord_ui.client import Moothall
from bot.discord_ui.markup import to_messages
from bot.discord_ui.relayed import log_relayed, relayed_post
from bot.discord_ui.replies import Interaction, language_for
from bot.discord_ui.sending import arguments
from bot.views.post import notice
from bot.views.strings import explain

# Escaping can double its length, and it must stay one message, which links and deletions point at.
LONGEST_SAID = 950
_BEFORE_ACKNOWLEDGING = 1.8


async def say_for_member(bot: Moothall, interaction: Interaction, text: str) -> None:
    # The first response fixes who sees it: everyone for the point, only its author for a refusal.
    try:
        async with asyncio.timeout(_BEFORE_ACKNOWLEDGING):
            header = await bot.discussion(interaction)
            await require_open(bot, interaction, header)
    except TimeoutError:
        raise StoreError("store.timeout") from None
    if formats()[header.format].replies_only:  # It would not be logged, so nothing could erase our copy.
        raise MoothallError("discord.use_note")
    if not (text := text.strip()):
        raise MoothallError("errors.no_text")
    author = member_of(interaction.user)
    shown = relayed_post(language_for(interaction), author, text)
    message_id = str((await interaction.response.send_message(**arguments(shown))).message_id)
    point = Contributed(author=author, message_id=message_id, text=text, link=header.place.link(message_id))
    try:
        async with bot.listener.discussion_in(int(header.place.thread)):
            await log_relayed(bot.service, header, point, actor_of(interaction, header).manages)
    except MoothallError as error:
        # The usual reply would overwrite the point.
        [refusal] = to_messages(notice(explain(language_for(interaction), error)))
        await interaction.followup.send(ephemeral=True, **arguments(refusal))


async def require_open(bot: Moothall, interaction: Interaction, header: Header) -> None:
    await bot.admit(interaction, spends=False)
    await require_role(bot.service, header, interaction.user)
    if header.status == "ended":
        raise MoothallError("errors.ended")
