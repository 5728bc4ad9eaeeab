"""The `moothall` command. Each command imports what it needs when it runs, so that `--help` is instant."""

import io
import os
import sys
from itertools import chain

import typer

from bot.app import load_all
from bot.cli import doctor, personas, records, references, serving


def main() -> None:
    _prepare_streams()
    try:
        build_app()(prog_name="moothall")
    finally:
        _drop_unwritable_output()


def build_app() -> typer.Typer:
    app = typer.Typer(
        help="AI agents argue a question, and you join in.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # Importing Rich would double the time that `--help` takes.
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for command in (
        serving.start,
        serving.setup,
        serving.run,
        *chain(*load_all("cli", "COMMANDS")),
        records.resume,
        serving.serve,
        records.history,
        records.delete,
        records.forget,
        records.export,
        records.usage,
        references.read,
        references.check,
        personas.personas,
        doctor.doctor,
    ):
        if isinstance(command, typer.Typer):
            app.add_typer(command)
        else:
            app.command()(command)
    return app


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        stream = getattr(sys, name)
        if stream is None:
            # It was closed. The next file opened, perhaps the database, would take its number.
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115
        elif mode == "w" and isinstance(stream, io.TextIOWrapper):
            # Windows writes to a pipe in a legacy code page, which has neither emoji nor, often, Japanese.
            stream.reconfigure(encoding="utf-8", errors="replace")


def _drop_unwritable_output() -> None:
    """Discard output that cannot be written, or Python would retry on exit and change the exit status."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
