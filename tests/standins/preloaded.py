"""Forks `moothall run` for each line on standard input, so that a thousand starts import the code once."""

import gc
import os
import sys
from importlib import import_module

from bot.cli import main

_MODULES = (
    *("bot.startup", "bot.discord_ui.client", "bot.discord_ui.health", "bot.terminal.screen"),
    *("bot.adapters.models.remote.openai", "alembic.command", "sqlalchemy.dialects.sqlite"),
    *(f"cogs.{name}" for name in ("debate", "inquiry", "research", "schedule", "course", "moothall")),
)

if __name__ == "__main__":
    for module in _MODULES:
        import_module(module)
    gc.freeze()
    while sys.stdin.readline():
        if (child := os.fork()) == 0:
            os.dup2(2, 1)
            sys.argv[1:] = ["run"]
            main()
        os.write(1, b"%d\n" % child)
        os.write(1, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
