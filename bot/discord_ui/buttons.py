"""Buttons and menus. Each carries its action and subject in its ID, so it works after any restart."""

import re
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Protocol, Self, cast

import discord

from bot.core.language import shorten
from bot.views.post import Button, Choice, Menu

Handler = Callable[[discord.Interaction[Any], str], Awaitable[None]]
"""Gets the subject: a discussion's ID, then a colon and the argument if there is one."""
_LABEL_LIMIT, _CHOICE_LIMIT, _PLACEHOLDER_LIMIT = 80, 100, 150


class _Host(Protocol):
    async def press(self, interaction: discord.Interaction[Any], action: str, subject: str) -> None: ...


class ActionButton(
    discord.ui.DynamicItem[discord.ui.Button[discord.ui.View]],
    template=r"moothall:(?P<action>[a-z_]+):(?P<subject>.*)",
):
    def __init__(self, button: Button, discussion: str) -> None:
        self._action = button.action
        self._subject = f"{discussion}:{button.argument}" if button.argument else discussion
        super().__init__(
            discord.ui.Button(
                label=shorten(button.label, _LABEL_LIMIT),
                style=discord.ButtonStyle.primary if button.primary else discord.ButtonStyle.secondary,
                custom_id=f"moothall:{self._action}:{self._subject}",
            ),
            row=button.row,
        )

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction[Any], item: discord.ui.Item[Any], match: re.Match[str], /
    ) -> Self:
        return cls(Button(match["action"], ""), match["subject"])

    async def callback(self, interaction: discord.Interaction[Any]) -> None:
        await cast(_Host, interaction.client).press(interaction, self._action, self._subject)


class ActionMenu(
    discord.ui.DynamicItem[discord.ui.Select[discord.ui.View]],
    template=r"moothall-menu:(?P<action>[a-z_]+):(?P<discussion>.*)",
):
    def __init__(self, menu: Menu, discussion: str) -> None:
        self._action, self._discussion = menu.action, discussion
        super().__init__(
            discord.ui.Select(
                placeholder=shorten(menu.placeholder, _PLACEHOLDER_LIMIT),
                options=[_option(choice) for choice in menu.choices],
                custom_id=f"moothall-menu:{menu.action}:{discussion}",
            )
        )

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction[Any], item: discord.ui.Item[Any], match: re.Match[str], /
    ) -> Self:
        return cls(Menu(match["action"], "", ()), match["discussion"])

    async def callback(self, interaction: discord.Interaction[Any]) -> None:
        subject = f"{self._discussion}:{self.item.values[0]}"
        await cast(_Host, interaction.client).press(interaction, self._action, subject)


def view_of(buttons: Sequence[Button], menus: Sequence[Menu], discussion: str) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for menu in menus:
        view.add_item(ActionMenu(menu, discussion))
    for button in buttons:
        view.add_item(ActionButton(button, discussion))
    # discord.py keeps every unfinished view that it sends, for ever. Dynamic items need none kept.
    view.stop()
    return view


def _option(choice: Choice) -> discord.SelectOption:
    return discord.SelectOption(
        label=shorten(choice.label, _CHOICE_LIMIT) or "…",
        value=choice.value,
        description=shorten(choice.description, _CHOICE_LIMIT) or None,
    )
