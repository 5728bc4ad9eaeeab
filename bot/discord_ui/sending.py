"""What every message that we send has in common: its arguments, its buttons and menus, and its errors.

A button carries its action and subject in its ID, so it works after any restart.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable, Sequence
from io import BytesIO
from typing import Any, Protocol, Self, TypeVar, cast

import aiohttp
import discord

from bot.core.language import shorten
from bot.discord_ui.markup import Part
from bot.views.post import Button, Choice, Menu

DEADLINE = 60.0
NO_PINGS = discord.AllowedMentions.none()
NETWORK_ERRORS = (aiohttp.ClientError, OSError, TimeoutError, discord.RateLimited)
DISCORD_ERRORS = (discord.HTTPException, *NETWORK_ERRORS)

UNKNOWN_CHANNEL, UNKNOWN_SERVER, UNKNOWN_WEBHOOK = 10003, 10004, 10015
UNKNOWN_MESSAGE = 10008
TOO_MANY_WEBHOOKS = (30007, 30058)
# Too large, twice over; too many; and uploads turned off for the server.
REFUSED_UPLOAD = (40005, 50045, 30015, 400001)
_INVALID_BODY, _BANNED_WORDS = 50035, 20031
# The last three are AutoMod's.
REFUSED_CONTENT = (_INVALID_BODY, _BANNED_WORDS, 200000, 200001, 240000)
BAD_WEBHOOK_TOKEN, THREAD_ARCHIVED, THREAD_LOCKED = 50027, 50083, 160005
Handler = Callable[[discord.Interaction[Any], str], Awaitable[None]]
"""Handles a button or menu, given the subject: a discussion's ID, then a colon and the argument, if any."""
_LABEL_LIMIT, _CHOICE_LIMIT, _PLACEHOLDER_LIMIT = 80, 100, 150
T = TypeVar("T")


async def within(work: Awaitable[T], seconds: float) -> T:
    """Unlike Python 3.11's `asyncio.wait_for`, it loses no cancellation that comes as the work ends."""
    async with asyncio.timeout(seconds):
        return await work


class GlobalGate(asyncio.Event):
    """Replaces discord.py's gate for a global 429 with one that reopens by itself.

    Theirs holds every request back until the one that met the 429 has slept. If that one is cancelled,
    as typing often is, nothing would ever be sent again.
    """

    longest_shut = 5.0

    def __init__(self) -> None:
        super().__init__()
        self.set()

    def clear(self) -> None:
        super().clear()
        asyncio.get_running_loop().call_later(self.longest_shut, self.set)


def arguments(part: Part, subject: str = "") -> dict[str, Any]:
    """A message's arguments for any of discord.py's `send` methods, which differ in how they take "none"."""
    found: dict[str, Any] = {"allowed_mentions": NO_PINGS}
    if part.content:
        found["content"] = part.content
    if part.embed:
        found["embed"] = part.embed
    else:
        # A link in a member's or a model's text gets no preview.
        found["suppress_embeds"] = True
    if part.buttons or part.menus:
        found["view"] = view_of(part.buttons, part.menus, subject)
    if part.files:
        found["files"] = [discord.File(BytesIO(file.content), file.name) for file in part.files]
    return found


def is_passing(error: BaseException) -> bool:
    if isinstance(error, discord.HTTPException):
        return error.status >= 500 or error.status == 429
    return isinstance(error, NETWORK_ERRORS)


def is_refused_name(error: discord.HTTPException) -> bool:
    is_about_name = re.search(r"^In (user)?name:", error.text, re.MULTILINE) is not None
    return error.code == _BANNED_WORDS or (error.code == _INVALID_BODY and is_about_name)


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
