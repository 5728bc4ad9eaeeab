"""Reads `/moothall settings` into a server's settings, and shows them."""

from dataclasses import dataclass
from functools import partial

import discord

from bot.core.errors import MoothallError
from bot.core.spending import Caps, ServerSettings
from bot.discord_ui.commands import LANGUAGE_NAMES
from bot.views.post import Line, Post
from bot.views.strings import say

SERVER_CAPS = tuple(name for name in Caps.model_fields if not name.startswith("day_"))
RESETTABLE = tuple(ServerSettings.model_fields)


@dataclass(frozen=True, slots=True)
class Changes:
    allow_channel: int | None
    remove_channel: int | None
    allow_role: int | None
    remove_role: int | None
    language: str | None
    pace: float | None
    preset: str | None
    cap: str | None
    limit: float | None
    reset: str | None


def changed(settings: ServerSettings, changes: Changes, operator: Caps) -> ServerSettings:
    fields = {name: value for name, value in settings if name != changes.reset}
    fields["channels"] = _listed(fields.get("channels", ()), changes.allow_channel, changes.remove_channel)
    fields["roles"] = _listed(fields.get("roles", ()), changes.allow_role, changes.remove_role)
    for name in ("language", "pace", "preset"):
        if (value := getattr(changes, name)) is not None:
            fields[name] = value
    if changes.cap is not None and changes.limit is not None:
        limit = _limit(changes.cap, changes.limit, operator)
        fields["caps"] = fields.get("caps", Caps()).model_copy(update={changes.cap: limit})
    elif changes.cap is not None or changes.limit is not None:
        raise MoothallError("server.cap_and_limit")
    return ServerSettings(**fields)


def settings_post(language: str, guild: discord.Guild, settings: ServerSettings, caps: Caps) -> Post:
    text = partial(say, language)
    channels = (f"#{getattr(guild.get_channel(int(id_)), 'name', id_)}" for id_ in settings.channels)
    roles = (getattr(guild.get_role(int(id_)), "name", id_) for id_ in settings.roles)
    values = {
        "channels": ", ".join(channels) or text("server.all"),
        "roles": ", ".join(roles) or text("server.all"),
        "language": LANGUAGE_NAMES[settings.language] if settings.language else text("server.automatic"),
        "pace": text("server.default") if settings.pace is None else f"{settings.pace:g}",
        "preset": settings.preset or "panel",
    } | {
        name: text("server.no_cap") if (cap := getattr(caps, name)) is None else _figure(cap)
        for name in SERVER_CAPS
    }
    lines = (
        Line(text("server.line", name=text(f"server.{name}"), value=value)) for name, value in values.items()
    )
    return Post((Line(text("server.title"), "heading"), *lines))


def _figure(limit: float) -> str:
    return f"{limit:,.12g}"


def _listed(ids: tuple[str, ...], added: int | None, removed: int | None) -> tuple[str, ...]:
    return tuple(
        id_ for id_ in dict.fromkeys((*ids, *([str(added)] if added else []))) if id_ != str(removed)
    )


def _limit(cap: str, limit: float, operator: Caps) -> float:
    highest = getattr(operator, cap)
    if highest is not None and limit > highest:
        raise MoothallError("server.above_operator", limit=_figure(highest))
    if cap.endswith("_cost"):
        return limit
    if not limit.is_integer():
        raise MoothallError("server.whole_limit")
    return int(limit)
