"""Draws diagrams: Grandalf lays out the trees, and Pillow draws in our own font."""

from bot.core.diagram import Diagram, Slide


def paint(diagram: Diagram | Slide) -> bytes:
    """A PNG. Use a thread: the libraries are imported on first use."""
    from bot.adapters.painter import drawing, slide

    return slide.draw(diagram) if isinstance(diagram, Slide) else drawing.draw(diagram)
