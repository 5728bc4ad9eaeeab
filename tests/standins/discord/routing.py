"""The table of routes, and the request as their handlers and the tests see it."""

import time
from dataclasses import dataclass, field

from .errors import ApiError

ROUTES = {}


@dataclass
class Route:
    name: str
    method: str
    path: str
    handler: object
    needs_bot_token: bool
    schema: object


def route(method, path, *, needs_bot_token=True, schema=None):
    """Register a handler under its own name.

    `schema` names an OpenAPI schema (or picks one from the body) where the path's own is too loose.
    """

    def register(handler):
        ROUTES[handler.__name__] = Route(handler.__name__, method, path, handler, needs_bot_token, schema)
        return handler

    return register


@dataclass(eq=False)
class Request:
    discord: object = field(repr=False)
    route: str
    params: dict = field(repr=False)
    query: dict
    body: object = field(default_factory=dict)
    files: list = field(default_factory=list, repr=False)
    time: float = field(default_factory=time.monotonic)
    status: int | None = None  # None while it is in flight, and after a cut.
    code: int | None = None

    def id(self, name):
        return _snowflake(name, self.params[name])

    def query_id(self, name):
        return _snowflake(name, self.query[name]) if name in self.query else None

    def flag(self, name):
        return self.query.get(name, "").lower() in ("1", "true")

    def guild(self):
        guild = self.discord.guilds.get(self.id("guild_id"))
        if guild is None or not guild.has_bot:
            raise ApiError(10004)
        return guild

    def channel(self, *permissions):
        """The channel or thread in the path, if the bot can see it and has these permissions there."""
        channel = self.discord.channels.get(self.id("channel_id"))
        if channel is None:
            raise ApiError(10003)
        if not channel.guild.has_bot:
            raise ApiError(50001)
        channel.require_permission(channel.guild.me, *permissions)
        return channel


def _snowflake(name, text):
    if not text.isdecimal():
        raise ApiError(50035, f'Value "{text}" is not snowflake.', field=name)
    return int(text)
