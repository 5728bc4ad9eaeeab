"""Chooses how a discussion is exported: by its format's own exporter, or else as a transcript."""

from bot.core.discussion import Stored
from bot.core.errors import SetupError
from bot.formats.rules import fold
from bot.views.exports.kit import Kit
from bot.views.exports.transcript import as_html, as_json, as_markdown
from bot.views.post import File
from bot.views.posts import VIEWS

_TRANSCRIPTS = {"md": as_markdown, "json": as_json, "html": as_html}
KINDS = tuple(dict.fromkeys((*_TRANSCRIPTS, *(kind for view in VIEWS.values() for kind in view.exports))))
"""What some format can be exported as. Each is the file's extension too."""


def export(stored: Stored, kind: str, kit: Kit) -> File:
    """Use a thread. It folds a state of its own, which no running discussion can change under it."""
    exporters = {**_TRANSCRIPTS, **VIEWS[stored.header.format].exports}
    if kind not in exporters:
        raise SetupError("exports.no_such_kind", kind=kind[:20], kinds=", ".join(exporters))
    state = fold(stored.header.id, stored.records)
    return File(f"moothall-{state.id}.{kind}", exporters[kind](state, kit))
