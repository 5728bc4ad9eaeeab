"""What `moothall tools` does. It needs neither a model nor the database."""

import asyncio
from contextlib import aclosing
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.cli.launch import FAILURE, Context, print_stderr
from bot.core.errors import MoothallError
from bot.core.language import shorten
from bot.features.research.mcp import McpServers
from bot.features.research.own_tools import Offer
from bot.terminal.screen import Screen, print_json
from bot.views.post import Line
from bot.views.strings import say

_TASK = "listing"


async def list_tools(context: Context, as_json: bool) -> int:
    settings, language, status = context.settings, context.language, 0
    with TemporaryDirectory() as home:
        async with aclosing(McpServers(settings.mcp_config, Path(home), settings.personas)) as mcp:
            config, (_, workers) = await mcp.config(), await mcp.team(language, "all")
            servers = {name: server for name, server in config.servers.items() if not server.disabled}
            if not servers:
                print_stderr(say(language, "toolbox.none"))
            listed = await asyncio.gather(*(mcp.offers(_TASK, n) for n in servers), return_exceptions=True)
            for (name, server), offers in zip(servers.items(), listed, strict=True):
                if isinstance(offers, MoothallError):
                    cause = mcp.why_not_started(_TASK, name, server)
                    print_stderr(say(language, "toolbox.not_started_because", server=name, cause=cause))
                    status = FAILURE
                    continue
                if isinstance(offers, BaseException):
                    raise offers
                _show(language, name, offers, as_json)
                picked = (
                    t.removeprefix(f"{name}/") for w in workers for t in w.tools if t.startswith(f"{name}/")
                )
                named = {*(server.tools or ()), *server.read_only, *server.approved, *server.discord, *picked}
                if missing := sorted(named - {offer.name for offer in offers}):
                    print_stderr(say(language, "toolbox.missing", server=name, tools=", ".join(missing)))
    return status


def _show(language: str, server: str, offers: list[Offer], as_json: bool) -> None:
    if not as_json:
        Screen().lines([Line(server, "heading")])
    for offer in offers:
        if as_json:
            about = {
                "trust": offer.trust,
                "discord": offer.for_members,
                "description": offer.tool.description,
            }
            print_json({"server": server, "name": offer.name} | about)
        else:
            marks = [f"toolbox.{offer.trust}", *["toolbox.in_discord"] * offer.for_members]
            title = " · ".join((offer.name, *(say(language, mark) for mark in marks)))
            Screen().lines([Line(title), Line(shorten(offer.tool.description, 90), "note")], indent=2)
