"""Chooses how a discussion is exported: by its format's own exporter, or else as a transcript."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from bot.core.discussion import Stored
from bot.core.errors import SetupError
from bot.formats.rules import fold
from bot.views.debate.exports import argdown, data, markdown, picture, webpage
from bot.views.exports import transcript
from bot.views.exports.kit import Kit
from bot.views.inquiry import exports as inquiry
from bot.views.post import File

Exporters = dict[str, Callable[[Any, Kit], bytes]]
_TRANSCRIPTS: Exporters = {
    "md": transcript.as_markdown,
    "json": transcript.as_json,
    "html": transcript.as_html,
}
_BY_FORMAT: dict[str, Exporters] = {
    "rounds": {
        "md": markdown.as_markdown,
        "json": data.as_json,
        "html": webpage.as_html,
        "argdown": argdown.as_argdown,
        "png": picture.as_png,
    },
    "inquiry": {
        "md": inquiry.as_markdown,
        "json": inquiry.as_json,
        "html": inquiry.as_html,
        "png": inquiry.as_png,
    },
}
KINDS = tuple(dict.fromkeys(kind for exporters in _BY_FORMAT.values() for kind in exporters))
"""What some format can be exported as. Each is the file's extension too."""


def export(stored: Stored, kind: str, kit: Kit) -> File:
    """Use a thread. It folds a state of its own, which no running discussion can change under it."""
    exporters = _BY_FORMAT.get(stored.header.format, _TRANSCRIPTS)
    if kind not in exporters:
        raise SetupError("exports.no_such_kind", kind=kind[:20], kinds=", ".join(exporters))
    state = fold(stored.header.id, stored.records)
    # Receipts are only for our own posts.
    written = {seq: point.link for seq, point in state.contributions.items() if point.link}
    kit = replace(kit, links={**written, **kit.links})
    return File(f"moothall-{state.id}.{kind}", exporters[kind](state, kit))
