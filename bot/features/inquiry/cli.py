"""`moothall inquiry`."""

from functools import partial
from typing import Annotated

import typer

from bot.cli.options import AsJson, LanguageOption, ModelOption, Sources, _as_text


def inquiry(
    topic: Annotated[
        str, typer.Argument(callback=_as_text, help="Without one, the Teacher offers the news.")
    ] = "",
    feed: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="Instead of the default feeds. May be repeated.")
    ] = None,
    url: Sources = None,
    depth: Annotated[
        int | None, typer.Option(min=1, max=10, help="Expand every branch this deep, without asking.")
    ] = None,
    language: LanguageOption = None,
    model: ModelOption = None,
    as_json: AsJson = False,
) -> None:
    """Explore a topic or the news as a growing mind map.

    Type or pipe in commands; /help lists them.
    """
    from bot.cli.launch import launch
    from bot.core.language import language_of
    from bot.features.inquiry.terminal import run_inquiry

    topic = topic.strip()
    work = partial(
        run_inquiry,
        topic=topic,
        feeds=feed or (),
        urls=url or (),
        depth=depth,
        language=language,
        as_json=as_json,
    )
    launch(work, model=model, language=language or language_of(topic))


COMMANDS = (inquiry,)
