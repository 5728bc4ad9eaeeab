"""`moothall export`. It needs no model."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bot.cli.options import Id

if TYPE_CHECKING:
    from bot.cli.launch import Context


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
    from bot.cli.launch import launch, tell
    from bot.core.discussion import message_links
    from bot.core.errors import MoothallError
    from bot.store import open_store
    from bot.views.exports.files import export as make
    from bot.views.exports.kit import Kit
    from bot.views.strings import say

    async def work(context: "Context") -> None:
        async with open_store(context.settings.database_url, context.settings.home) as store:
            stored, receipts = await store.log.load(discussion), await store.log.receipts(discussion)
        if stored is None:
            raise MoothallError("errors.unknown_discussion", id=discussion)
        kit = Kit(message_links(stored.header.place, receipts), paint)
        file = await asyncio.to_thread(make, stored, kind.lower(), kit)
        # A picture would garble the terminal.
        path = out or (Path(file.name) if file.name.endswith(".png") else None)
        await asyncio.to_thread(_write, file.content, path)
        if path:
            tell(say(context.language, "exports.written", path=path))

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
