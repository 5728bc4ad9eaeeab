"""Draws diagrams: Grandalf lays them out, and Pillow draws them in our own font."""

from bot.core.diagram import Diagram


def paint(diagram: Diagram) -> bytes:
    """A PNG. Use a thread: the libraries are imported on first use."""
    from bot.adapters.painter.drawing import draw

    return draw(diagram)
