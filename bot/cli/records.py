"""Commands for stored discussions. Only `resume` needs a model."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import AsJson, Id, ModelOption

if TYPE_CHECKING:
    from bot.cli.launch import Context


def history(
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many to list.")] = 50,
    as_json: AsJson = False,
) -> None:
    """List stored discussions, the most recent first."""
    from datetime import UTC, datetime

    from bot.cli.launch import launch
    from bot.terminal.screen import Screen, print_json
    from bot.views.status import history_post

    async def work(context: "Context") -> None:
        async with context.open_store() as store:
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
    from bot.cli.launch import launch
    from bot.core.errors import MoothallError
    from bot.core.feature import formats
    from bot.startup import open_resources

    async def work(context: "Context") -> None:
        async with context.open_store() as store:
            async with open_resources(context.settings) as resources:
                for each in formats().values():
                    await each.on_delete(resources, discussion)
            if not await store.log.delete(discussion):
                raise MoothallError("errors.unknown_discussion", id=discussion)
            await store.log.purge()
        context.report("terminal.deleted", id=discussion)

    launch(work)


def forget(
    member: Annotated[str, typer.Argument(metavar="MEMBER_ID", help="Their Discord user ID.")],
) -> None:
    """Erase the words of a member who has left the server."""
    from bot.cli.launch import launch, print_stderr
    from bot.cli.terminal import open_terminal
    from bot.core.errors import SetupError
    from bot.views.posts import cause_text

    async def work(context: "Context") -> None:
        if not (member.isascii() and member.isdecimal()):
            raise SetupError("terminal.bad_member")
        async with open_terminal(context, as_json=False) as terminal:
            erased, others = await terminal.service.forget(member)
        context.report("terminal.forgotten", count=len(erased))
        for cause in others:
            print_stderr(cause_text(context.language, cause))

    launch(work)


def usage() -> None:
    """Show calls, tokens and cost, by day and by debate."""
    import time

    from bot.cli.launch import launch
    from bot.engine.service import usage_report
    from bot.terminal.screen import Screen
    from bot.views.status import usage_post

    async def work(context: "Context") -> None:
        async with context.open_store() as store:
            Screen().post(usage_post(context.language, await usage_report(store, None, time.time())))

    launch(work)


def export(
    discussion: Id,
    kind: Annotated[
        str, typer.Option("--format", metavar="FORMAT", help="md, json or html; argdown or png for a map.")
    ] = "md",
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Instead of standard output.")] = None,
) -> None:
    """Export a stored discussion."""
    import asyncio

    from bot.adapters.painter import paint
    from bot.cli.launch import launch
    from bot.core.discussion import message_links
    from bot.core.errors import MoothallError
    from bot.views.exports.files import export as make
    from bot.views.exports.page import ExportContext

    async def work(context: "Context") -> None:
        async with context.open_store() as store:
            stored, receipts = await store.log.load(discussion), await store.log.receipts(discussion)
        if stored is None:
            raise MoothallError("errors.unknown_discussion", id=discussion)
        made_with = ExportContext(message_links(stored.header.place, receipts), paint)
        file = await asyncio.to_thread(make, stored, kind.lower(), made_with)
        # A picture would garble the terminal.
        path = out or (Path(file.name) if file.name.endswith(".png") else None)
        await asyncio.to_thread(_write, file.content, path)
        if path:
            context.report("exports.written", path=path)

    launch(work)


def _write(content: bytes, path: Path | None) -> None:
    import sys

    from bot.core.errors import MoothallError

    try:
        if path:
            path.write_bytes(content)
        else:
            sys.stdout.write(content.decode())
            sys.stdout.flush()
    except OSError as error:
        raise MoothallError(
            "exports.unwritable", path=str(path or "stdout"), cause=error.strerror or ""
        ) from None


def resume(
    discussion: Id,
    rounds: Annotated[int | None, typer.Option(help="Add this many rounds.")] = None,
    model: ModelOption = None,
    as_json: AsJson = False,
) -> None:
    """Go on with a discussion where it left off."""
    from bot.cli.launch import launch
    from bot.cli.terminal import resume_discussion

    launch(partial(resume_discussion, discussion=discussion, rounds=rounds, as_json=as_json), model=model)
