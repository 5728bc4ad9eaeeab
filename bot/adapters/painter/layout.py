"""Places a tree of boxes of known sizes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.core.diagram import Box

Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Layout:
    size: Point
    centres: dict[int, Point]


def lay_out(boxes: Sequence[Box], sizes: Mapping[int, Point], gap: Point) -> Layout:
    """From left to right, with the origin at the top left. The boxes of a column must be equally wide."""

    def branch(root: int, left: float) -> dict[int, Point]:
        """The centres of a box and all below it, with the box midway between its first and last child."""
        children = sorted(box.id for box in boxes if box.parent == root)
        placed: dict[int, Point] = {}
        for child in children:
            new = branch(child, left + sizes[root][0] + gap[0])
            # Only boxes in the same column can collide, so a leaf can sit close to a large branch.
            overlaps = (
                above - below + (sizes[a][1] + sizes[b][1]) / 2 + gap[1]
                for a, (column, above) in placed.items()
                for b, (x, below) in new.items()
                if x == column
            )
            drop = max(overlaps, default=0)
            placed |= {n: (x, y + drop) for n, (x, y) in new.items()}
        middle = (placed[children[0]][1] + placed[children[-1]][1]) / 2 if children else 0
        return placed | {root: (left + sizes[root][0] / 2, middle)}

    centres = branch(boxes[0].id, 0)
    top = min(y - sizes[n][1] / 2 for n, (_, y) in centres.items())
    right, bottom = (max(centres[n][axis] + sizes[n][axis] / 2 for n in centres) for axis in (0, 1))
    return Layout((right, bottom - top), {n: (x, y - top) for n, (x, y) in centres.items()})
