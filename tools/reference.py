"""Writes the tables of `docs/reference.md` from the code.

python -m tools.reference [--check]
"""

import ast
import asyncio
import inspect
import re
import sys
import tempfile
from itertools import pairwise
from pathlib import Path
from typing import Literal, get_args, get_origin

import typer
from discord import app_commands

from bot.cli import build_app
from bot.config.settings import CAP_FIELDS, CAPS_SWITCH, FIELDS, Settings
from bot.core.spending import DEFAULT_CAPS, Caps
from bot.discord_ui.client import Moothall
from bot.startup import discord_options, open_dependencies

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"


async def discord_commands():
    """The slash commands and message menus of a bot that never connects."""
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(home=Path(folder), cache=Path(folder), model="local")
        async with (
            open_dependencies(settings) as deps,
            Moothall(deps, discord_options(settings), message_content=True) as bot,
        ):
            await bot.load_commands()
            slash = [each for each in bot.tree.walk_commands() if isinstance(each, app_commands.Command)]
            return slash, [
                each for each in bot.tree.get_commands() if isinstance(each, app_commands.ContextMenu)
            ]


def discord_table():
    slash, menus = asyncio.run(discord_commands())

    def usage(command):
        options = (p.display_name if p.required else f"[{p.display_name}]" for p in command.parameters)
        return " ".join((f"/{command.qualified_name}", *options))

    ordered = sorted(slash, key=lambda command: command.qualified_name.split()[0])
    rows = [(f"`{usage(command)}`", command.description) for command in ordered]
    names = ", ".join(sorted(f"**{menu.name}**" for menu in menus))
    return _table(("Command", "What it does"), rows) + f"\nUnder Apps, every message's menu has {names}.\n"


def terminal_commands(group=None, prefix=""):
    for name, command in (group or typer.main.get_command(build_app())).commands.items():
        if hasattr(command, "commands"):
            yield from terminal_commands(command, f"{prefix}{name} ")
        else:
            yield prefix + name, command


def terminal_table():
    def usage(parameter):
        value = parameter.metavar or parameter.name.upper()
        if parameter.param_type_name == "option":
            kind = parameter.type_descriptor.annotation
            value = parameter.metavar or "|".join(get_args(kind) if get_origin(kind) is Literal else ())
            value = value or ("N" if kind is int else parameter.opts[0][2:].upper())
            value = parameter.opts[0] + ("" if parameter.is_flag else f" {value}")
        value = value.strip("[]").replace("|", "\\|")
        is_repeated = (parameter.multiple or parameter.nargs == -1) and not value.endswith(("…", "..."))
        return (value if parameter.required else f"[{value}]") + "…" * is_repeated

    rows = [
        (
            f"`{' '.join((name, *map(usage, command.params)))}`",
            " ".join(command.help.split("\n\n")[0].split()),
        )
        for name, command in terminal_commands()
    ]
    return _table(("`moothall …`", "What it does"), rows)


def settings_table():
    def shown(default):
        if isinstance(default, bool):
            return "`on`" if default else "`off`"
        return f"`{default}`" if isinstance(default, int | float | str) and default != "" else ""

    meanings, caps = _docstrings(Settings), _docstrings(Caps)
    rows = [(read, meanings[name], Settings.model_fields[name].default) for name, read in FIELDS.items()]
    rows += [(read, caps[name], getattr(DEFAULT_CAPS, name)) for name, read in CAP_FIELDS.items()]
    rows.append((CAPS_SWITCH, "`off` lifts every cap.", True))
    return _table(
        ("Variable", "Meaning", "Default"),
        [
            (", else ".join(f"`{name}`" for name in read.names), about, shown(value))
            for read, about, value in rows
        ],
    )


def _docstrings(model):
    body = ast.parse(inspect.getsource(model)).body[0].body
    return {
        field.target.id: text.value.value
        for field, text in pairwise(body)
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }


def _table(head, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, ["---"] * len(head), *rows))


def current(page):
    """The page, with each marked table as the code now has it."""
    for name, make in (
        ("discord", discord_table),
        ("terminal", terminal_table),
        ("settings", settings_table),
    ):
        start, end = f"<!-- generated: {name} -->\n", "<!-- end -->"
        marked = re.search(f"(?s){start}.*?{end}", page)
        page = f"{page[: marked.start()]}{start}\n{make()}\n{end}{page[marked.end() :]}"
    return page


if __name__ == "__main__":
    page = PAGE.read_text(encoding="utf-8")
    if "--check" not in sys.argv:
        PAGE.write_text(current(page), encoding="utf-8", newline="\n")
    elif current(page) != page:
        sys.exit("docs/reference.md is stale. Run `python -m tools.reference`.")
