"""Draws diagrams: Grandalf lays out the trees, and Pillow draws in our own font."""

from bot.core.diagram import Diagram, Ladder


def paint(diagram: Diagram | Ladder) -> bytes:
    """A PNG. Use a thread: the libraries are imported on first use."""
    from bot.adapters.painter import drawing, ladder

    return ladder.draw(diagram) if isinstance(diagram, Ladder) else drawing.draw(diagram)
