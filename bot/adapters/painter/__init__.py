"""Draws mind maps and slides with Pillow."""

from bot.core.diagram import Diagram, Slide


def paint(diagram: Diagram | Slide) -> bytes:
    """A PNG. Use a thread: Pillow is imported on first use."""
    from bot.adapters.painter import mind_map, slide

    return slide.draw(diagram) if isinstance(diagram, Slide) else mind_map.draw(diagram)
