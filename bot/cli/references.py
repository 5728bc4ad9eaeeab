"""Commands that look at a reference. They need no model."""

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import AsJson

if TYPE_CHECKING:
    from bot.cli.launch import Context
    from bot.core.sources import Document

Reference = Annotated[str, typer.Argument(metavar="URL_OR_FILE")]


def read(source: Reference, as_json: AsJson = False) -> None:
    """Show what the agents would get from a reference."""
    from bot.cli.launch import launch
    from bot.core.sources import PAGE_BREAK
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


def check(
    source: Reference,
    quote: Annotated[str, typer.Option(help="The exact words.")],
    as_json: AsJson = False,
) -> None:
    """Look for a quotation in a reference. The exit status is 1 when it is not found."""
    from bot.cli.launch import FAILURE, launch
    from bot.core.sources import Source
    from bot.engine.source_index import check_quote
    from bot.terminal.screen import Screen, print_json
    from bot.views.sources import check_post

    async def work(context: "Context") -> int:
        document = await _document(context, source)
        sources = [Source.of(document)]
        citation = await check_quote(sources, quote)
        found = citation.result == "found"
        if as_json:
            print_json(
                {
                    "found": found,
                    "context": citation.context,
                    "page": citation.page,
                    "result": citation.result,
                }
            )
        else:
            Screen().post(check_post(context.language, sources, citation))
        return 0 if found else FAILURE

    launch(work)


async def _document(context: "Context", source: str) -> "Document":
    from bot.adapters.references import ReferenceReader
    from bot.terminal.repl import read_source

    async with ReferenceReader(context.settings.allow_hosts) as reader:
        return await read_source(reader, source)
