"""Buttons. Each carries its action and subject in its ID, so it works after any restart."""

import re
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Protocol, Self, cast

import discord

from bot.views.post import Button

Handler = Callable[[discord.Interaction[Any], str], Awaitable[None]]


class _Host(Protocol):
    async def press(self, interaction: discord.Interaction[Any], action: str, subject: str) -> None: ...


class ActionButton(
    discord.ui.DynamicItem[discord.ui.Button[discord.ui.View]],
    template=r"moothall:(?P<action>[a-z_]+):(?P<subject>.*)",
):
    def __init__(self, button: Button, subject: str) -> None:
        style = discord.ButtonStyle.primary if button.primary else discord.ButtonStyle.secondary
        custom_id = f"moothall:{button.action}:{subject}"
        super().__init__(discord.ui.Button(label=button.label, style=style, custom_id=custom_id))
        self._action, self._subject = button.action, subject

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction[Any], item: discord.ui.Item[Any], match: re.Match[str], /
    ) -> Self:
        return cls(Button(match["action"], ""), match["subject"])

    async def callback(self, interaction: discord.Interaction[Any]) -> None:
        await cast(_Host, interaction.client).press(interaction, self._action, self._subject)


def view_of(buttons: Sequence[Button], subject: str) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for button in buttons:
        view.add_item(ActionButton(button, subject))
    # discord.py keeps every unfinished view that it sends, for ever. Dynamic items need none kept.
    view.stop()
    return view
