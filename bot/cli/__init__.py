"""The `moothall` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import io
import sys

import typer

from bot.cli import debate, discord_bot, doctor, records, references


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        # Windows writes to a pipe in a legacy code page, which has neither emoji nor, often, Japanese.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    app = typer.Typer(
        help="AI agents argue a question, and you join in.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for command in (
        discord_bot.start,
        discord_bot.run,
        debate.debate,
        debate.resume,
        records.history,
        records.delete,
        records.usage,
        references.read,
        doctor.doctor,
    ):
        app.command()(command)
    app(prog_name="moothall")
