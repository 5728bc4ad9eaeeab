"""Commands that look at a reference. They need no model."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import AsJson

if TYPE_CHECKING:
    from bot.cli.launch import Context
    from bot.core.sources import Document, OnProgress

Reference = Annotated[str, typer.Argument(metavar="URL_OR_FILE")]


def read(source: Reference, as_json: AsJson = False) -> None:
    """Show what the agents would get from a reference."""
    from bot.cli.launch import launch
    from bot.core.sources import PAGE_BREAK
    from bot.terminal.screen import Screen, print_json
    from bot.views.posts import cause_text

    async def work(context: "Context") -> None:
        document = await _document(context, source)
        warnings = [cause_text(context.language, warning) for warning in document.warnings]
        if as_json:
            print_json(
                {"title": document.title, "text": document.text, "url": document.url, "warnings": warnings}
            )
        else:
            screen = Screen()
            screen.say(document.title, "bold")
            screen.say(f"\n{document.text}".replace(PAGE_BREAK, "\n\n"))
            _warn(context, document)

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
    from bot.views.sources import check_post, place_name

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
                    "place": place_name(context.language, sources[0], citation.page) or None,
                    "result": citation.result,
                }
            )
        else:
            Screen().post(check_post(context.language, sources, citation))
        _warn(context, document)
        return 0 if found else FAILURE

    launch(work)


def _warn(context: "Context", document: "Document") -> None:
    from bot.terminal.screen import Screen
    from bot.views.posts import cause_text

    for warning in document.warnings:
        Screen(stderr=True).say(f"! {cause_text(context.language, warning)}", "yellow")


async def _document(context: "Context", source: str) -> "Document":
    from bot.adapters.references import ReferenceReader

    with _progress(context.language) as show:
        async with ReferenceReader(context.settings.allow_hosts) as reader:
            return await (
                reader.read_url(source, show) if "://" in source else reader.read_file(Path(source), show)
            )


@contextmanager
def _progress(language: str) -> Iterator["OnProgress"]:
    """A bar of the pages read so far, if standard error is a terminal. It goes when the read ends."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    from bot.views.strings import say

    console = Console(stderr=True)
    columns = say(language, "sources.reading_pages"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bars:
        task = bars.add_task("", visible=False)
        yield lambda done, total: bars.update(task, completed=done, total=total, visible=True)
