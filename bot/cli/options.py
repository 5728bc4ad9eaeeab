"""Options that several commands share."""

from typing import Annotated, Literal

import typer


def _as_text(argument: str) -> str:
    from bot.terminal.keyboard import as_text

    return as_text(argument)


def _as_id(argument: str) -> str:
    return _as_text(argument).strip().lower()


Topic = Annotated[str, typer.Argument(callback=_as_text, help="A question or a subject.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON Lines, and nothing else.")]
Id = Annotated[str, typer.Argument(metavar="ID", callback=_as_id, help="From `moothall history`.")]
LanguageOption = Annotated[Literal["en", "ja"] | None, typer.Option(help="By default, the topic's.")]
ModelOption = Annotated[str | None, typer.Option(help="Instead of MOOTHALL_MODEL.")]
Sources = Annotated[
    list[str] | None,
    typer.Option("--url", metavar="URL_OR_FILE", help="A reading for the agents. May be repeated."),
]
Course = Annotated[
    str, typer.Option(metavar="NAME", callback=_as_id, help="The course whose readings are meant.")
]
