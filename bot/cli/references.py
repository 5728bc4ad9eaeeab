"""Commands that look at a reference. They need no model."""

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import AsJson

if TYPE_CHECKING:
    from bot.cli.launch import Context
    from bot.core.document import Document

Source = Annotated[str, typer.Argument(metavar="URL_OR_FILE")]


def read(source: Source, as_json: AsJson = False) -> None:
    """Show what the agents would get from a reference."""
    from bot.cli.launch import launch
    from bot.core.document import PAGE_BREAK
    from bot.terminal.screen import Screen, print_json

    async def work(context: "Context") -> None:
        document = await _document(context, source)
        if as_json:
            print_json({"title": document.title, "text": document.text, "url": document.url})
        else:
            screen = Screen()
            screen.say(document.title, "bold")
            screen.say(f"\n{document.text}".replace(PAGE_BREAK, "\n\n"))

    launch(work)


async def _document(context: "Context", source: str) -> "Document":
    from bot.adapters.references import ReferenceReader
    from bot.terminal.sitting import read_source

    async with ReferenceReader(context.settings.allow_hosts) as reader:
        return await read_source(reader, source)
