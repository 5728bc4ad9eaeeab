"""Options that several commands share."""

from typing import Annotated, Literal

import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON Lines, and nothing else.")]
Id = Annotated[str, typer.Argument(metavar="ID", help="From `moothall history`.")]
LanguageOption = Annotated[Literal["en", "ja"] | None, typer.Option(help="By default, the topic's.")]
ModelOption = Annotated[str | None, typer.Option(help="Instead of MOOTHALL_MODEL.")]
Sources = Annotated[
    list[str] | None,
    typer.Option("--url", metavar="URL_OR_FILE", help="A reference for the agents. May be repeated."),
]
