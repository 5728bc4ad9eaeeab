"""Who may steer a research task that has the operator's tools."""

import discord

from bot.core.discussion import Header
from bot.core.errors import MoothallError
from bot.core.events.research import TaskOpened
from bot.core.policy import ServerSettings
from bot.discord_ui.access import has_role
from bot.engine.service import Service


def holds(user: discord.User | discord.Member, role: str) -> bool:
    return bool(role) and has_role(user, ServerSettings(roles=(role,)))


async def require_tool_role(service: Service, header: Header, user: discord.User | discord.Member) -> None:
    """Whatever a member adds reaches workers that have those tools, now or at a later follow-up."""
    if header.format == "research":
        opened = (await service.state(header.id)).opened
        if isinstance(opened, TaskOpened) and opened.tool_role and not holds(user, opened.tool_role):
            raise MoothallError("research.needs_role")
