"""Commands that look at a reference."""

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import AsJson, ModelOption

if TYPE_CHECKING:
    from bot.cli.launch import Context
    from bot.core.sources import Document

Reference = Annotated[str, typer.Argument(metavar="URL_OR_FILE")]


def read(source: Reference, as_json: AsJson = False) -> None:
    """Show what the agents would get from a reading."""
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
    quote: Annotated[str | None, typer.Option(help="The exact words.")] = None,
    claim: Annotated[str | None, typer.Option(help="A claim, which the model compares with it.")] = None,
    model: ModelOption = None,
    as_json: AsJson = False,
) -> None:
    """Look for a quotation in a reading, or check a claim against it.

    The exit status is 1 unless the quotation is found, or the claim supported.
    """
    from bot.cli.launch import FAILURE, launch
    from bot.core.errors import SetupError
    from bot.core.sources import Source
    from bot.engine.source_index import check_quote
    from bot.terminal.screen import Screen, print_json
    from bot.views.sources import check_post, place_name

    async def work(context: "Context") -> int:
        if quote is None and claim is not None:
            return await _check_claim(context, source, claim, as_json)
        if quote is None or claim is not None:
            raise SetupError("questions.quote_or_claim")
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

    launch(work, model=model)


def _warn(context: "Context", document: "Document") -> None:
    from bot.terminal.screen import Screen
    from bot.views.posts import cause_text

    for warning in document.warnings:
        Screen(stderr=True).say(f"! {cause_text(context.language, warning)}", "yellow")


async def _document(context: "Context", source: str) -> "Document":
    from bot.adapters.references import ReferenceReader
    from bot.terminal.repl import read_source

    async with ReferenceReader(context.settings.allow_hosts) as reader:
        return await read_source(reader, source, context.language)


async def _check_claim(context: "Context", source: str, claim: str, as_json: bool) -> int:
    from bot.cli.launch import FAILURE
    from bot.cli.terminal import open_terminal
    from bot.core.discussion import Place
    from bot.core.sources import Source
    from bot.engine.caller import Account
    from bot.engine.questions import check_question
    from bot.terminal.screen import Screen, print_json
    from bot.views.questions import claim_post
    from bot.views.sources import place_name

    claim, document = check_question(claim), await _document(context, source)
    sources = [Source.of(document)]
    async with open_terminal(context, as_json) as terminal:
        with terminal.progress:
            service, nowhere = terminal.service, Place("terminal")
            questions = await service.questions_at(nowhere, claim, context.language, Account(), [document])
            found = await questions.check_claim(claim)
    page = found.passage.page if found.passage else None
    if as_json:
        place = place_name(context.language, sources[0], page) if found.passage else ""
        passage = found.passage.context if found.passage else ""
        print_json({"result": found.result, "context": passage, "page": page, "place": place or None})
    else:
        Screen().post(claim_post(context.language, sources, found))
    _warn(context, document)
    return 0 if found.result == "supported" else FAILURE
