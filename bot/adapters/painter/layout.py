"""Places boxes of known sizes, with Grandalf's layered layout: pure Python, so it needs no system library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from grandalf.graphs import Edge, Graph, Vertex
from grandalf.layouts import SugiyamaLayout, VertexViewer

from bot.core.diagram import Box

Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Layout:
    size: Point
    centres: dict[int, Point]


def lay_out(boxes: Sequence[Box], sizes: Mapping[int, Point], gap: Point) -> Layout:
    """From left to right, with the origin at the top left. Grandalf works downwards, so the axes swap."""
    vertices = {box.id: Vertex(box.id) for box in boxes}
    for number, vertex in vertices.items():
        vertex.view = VertexViewer(w=sizes[number][1], h=sizes[number][0])
    edges = [Edge(vertices[box.parent], vertices[box.id]) for box in boxes if box.parent is not None]
    layout = SugiyamaLayout(Graph(list(vertices.values()), edges).C[0])
    layout.yspace, layout.xspace = gap
    layout.init_all(roots=[vertices[boxes[0].id]])
    # Siblings in the order of their numbers, under parents in theirs: a tree in that order has no crossings.
    order: dict[int | None, tuple[int, ...]] = {None: ()}
    for box in boxes:
        order[box.id] = (*order[box.parent], box.id)
    for layer in layout.layers:
        layer.sort(key=lambda vertex: order[vertex.data])
        for position, vertex in enumerate(layer):
            layout.grx[vertex].pos = position
    layout.setxy()
    placed = {number: vertex.view.xy[::-1] for number, vertex in vertices.items()}
    left, top = (min(placed[n][axis] - sizes[n][axis] / 2 for n in placed) for axis in (0, 1))
    right, bottom = (max(placed[n][axis] + sizes[n][axis] / 2 for n in placed) for axis in (0, 1))
    return Layout((right - left, bottom - top), {n: (x - left, y - top) for n, (x, y) in placed.items()})
