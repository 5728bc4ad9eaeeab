"""A Discord on loopback, REST and gateway, that an unmodified discord.py can be driven against.

async with LoopbackDiscord() as discord:
    guild = discord.add_guild()
    channel, mika = guild.add_channel("general"), guild.add_member("Mika")
    ...  # start the bot with discord.api_url, discord.gateway_url and discord.token
    call = await mika.command(channel, "debate start", topic="Remote work")
    thread = await channel.next_thread()
    await thread.wait_for(lambda message: message.webhook_id)
    assert not discord.violations
"""

from .permissions import INVITE_PERMISSIONS, permission_bits
from .server import LoopbackDiscord

__all__ = ["INVITE_PERMISSIONS", "LoopbackDiscord", "permission_bits"]
