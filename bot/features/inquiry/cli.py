"""`moothall inquiry`."""

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import AsJson, LanguageOption, ModelOption, Sources

if TYPE_CHECKING:
    from bot.cli.launch import Context


def inquiry(
    topic: Annotated[str, typer.Argument(help="Without one, the Teacher offers the news.")] = "",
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
    from bot.cli.launch import FAILURE, launch, tell
    from bot.cli.terminal import open_terminal
    from bot.core.discussion import Place
    from bot.core.errors import SetupError
    from bot.core.language import language_of
    from bot.features.inquiry.rules import as_inquiry
    from bot.features.inquiry.service import Inquiries
    from bot.features.inquiry.views import news_title
    from bot.terminal.keyboard import as_text, is_interactive
    from bot.terminal.repl import FRONT, operator, read_source
    from bot.views.posts import cause_text
    from bot.views.strings import say

    topic = as_text(topic).strip()

    async def work(context: "Context") -> int:
        if topic and feed:
            raise SetupError("inquiry.topic_or_feed")
        if not all(address.startswith(("http://", "https://")) for address in feed or ()):
            raise SetupError("inquiry.bad_feed")
        async with open_terminal(context, as_json) as terminal:
            service = terminal.service
            references = [await read_source(service, source) for source in url or ()]
            subject = topic or (references[0].title if references and not feed else "")
            spoken = await service.discussions.language("", subject, language, context.language)
            name = subject or news_title(spoken, service.now())
            opened = await service.of(Inquiries).plan("", operator(spoken).member, name, spoken, not subject)
            unattended = depth is not None or not is_interactive()
            opened = opened.model_copy(
                update={
                    "feeds": tuple(feed or ()),
                    "depth": depth or 1,
                    "unattended": unattended,
                    "in_thread": False,
                }
            )
            await terminal.prepare_models((opened.teacher, opened.reporter, opened.critic))
            discussion = await service.discussions.start(opened, Place(FRONT), references)
            status, state = (
                await terminal.attend(discussion),
                as_inquiry(await service.state(discussion)),
            )
        if status or is_interactive():
            return status
        problems = [cause_text(state.language, failure.cause) for failure in state.given_up.values()]
        problems += [] if state.nodes else [say(spoken, "inquiry.nothing_to_explore")]
        for problem in dict.fromkeys(problems):
            tell(problem)
        return FAILURE if problems else 0

    launch(work, model=model, language=language or language_of(topic))


COMMANDS = (inquiry,)
