"""Draws mind maps, slides and avatars with Pillow."""

from bot.core.diagram import Diagram, Slide


def paint(diagram: Diagram | Slide) -> bytes:
    """Draws a diagram or slide as a PNG. Call it in a thread: Pillow is imported on first use."""
    from bot.adapters.painter import mind_map, slide

    return slide.draw(diagram) if isinstance(diagram, Slide) else mind_map.draw(diagram)
