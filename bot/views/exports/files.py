"""Chooses how a discussion is exported: by its format's own exporter, or else as a transcript."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bot.core.discussion import Stored
from bot.core.errors import SetupError
from bot.core.feature import formats, replay
from bot.views.exports import transcript
from bot.views.exports.page import ExportContext
from bot.views.post import File

Exporters = dict[str, Callable[[Any, ExportContext], bytes]]
_TRANSCRIPTS: Exporters = {
    "md": transcript.as_markdown,
    "json": transcript.as_json,
    "html": transcript.as_html,
}


def export_kinds() -> list[str]:
    """The kinds of file that at least one format exports. Each is the file's extension too."""
    return list(
        dict.fromkeys([*_TRANSCRIPTS, *(kind for each in formats().values() for kind in each.exports)])
    )


def export(stored: Stored, kind: str, context: ExportContext) -> File:
    """Exports a discussion; call it in a thread. It replays its own state, so nothing changes under it."""
    exporters = formats()[stored.header.format].exports or _TRANSCRIPTS
    if kind not in exporters:
        raise SetupError("exports.no_such_kind", kind=kind[:20], kinds=", ".join(exporters))
    state = replay(stored.header.id, stored.records)
    # Receipts are only for our own posts.
    written = {seq: point.link for seq, point in state.contributions.items() if point.link}
    context = replace(context, links={**written, **context.links})
    return File(f"moothall-{state.id}.{kind}", exporters[kind](state, context))
