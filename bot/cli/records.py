"""Commands for stored discussions. They need no model."""

from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import AsJson, Id

if TYPE_CHECKING:
    from bot.cli.launch import Context


def history(
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many to list.")] = 50,
    as_json: AsJson = False,
) -> None:
    """List stored discussions, the most recent first."""
    from datetime import UTC, datetime

    from bot.cli.launch import launch
    from bot.store import open_store
    from bot.terminal.screen import Screen, print_json
    from bot.views.status import history_post

    async def work(context: "Context") -> None:
        async with open_store(context.settings.database_url, context.settings.home) as store:
            headers = await store.catalogue.history(None, limit)
        if not as_json:
            Screen().post(history_post(context.language, headers))
        for header in headers if as_json else ():
            print_json(
                {
                    "discussion": header.id,
                    "format": header.format,
                    "title": header.title,
                    "status": header.status,
                    "front": header.place.front,
                    "active_at": datetime.fromtimestamp(header.active_at, UTC).isoformat(timespec="seconds"),
                }
            )

    launch(work)


def delete(discussion: Id) -> None:
    """Delete a stored discussion for good."""
    from bot.adapters.folders import TaskFolders
    from bot.cli.launch import launch, tell
    from bot.core.errors import MoothallError
    from bot.store import open_store
    from bot.views.strings import say

    async def work(context: "Context") -> None:
        async with open_store(context.settings.database_url, context.settings.home) as store:
            await TaskFolders(context.settings.home).remove(discussion)
            if not await store.log.delete(discussion):
                raise MoothallError("errors.unknown_discussion", id=discussion)
            await store.log.purge()
        tell(say(context.language, "terminal.deleted", id=discussion))

    launch(work)


def usage() -> None:
    """Show calls, tokens and cost, by day and by debate."""
    import time

    from bot.cli.launch import launch
    from bot.engine.reports import usage_report
    from bot.store import open_store
    from bot.terminal.screen import Screen
    from bot.views.status import usage_post

    async def work(context: "Context") -> None:
        async with open_store(context.settings.database_url, context.settings.home) as store:
            Screen().post(usage_post(context.language, await usage_report(store, None, time.time())))

    launch(work)
