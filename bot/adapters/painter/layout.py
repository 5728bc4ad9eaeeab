"""Places boxes of known sizes, with Graphviz's `dot`, which PyGraphviz's wheels hold."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pygraphviz

from bot.core.diagram import Box

Point = tuple[float, float]
_POINTS_PER_INCH = 72
_CURVE_STEPS = 16
# Graphviz keeps its work in global variables.
_LOCK = threading.Lock()


@dataclass(frozen=True, slots=True)
class Layout:
    size: Point
    centres: dict[int, Point]
    curves: dict[int, list[Point]]
    """From each box's parent to it."""


def lay_out(boxes: Sequence[Box], sizes: Mapping[int, Point], gap: Point) -> Layout:
    """From left to right, with the origin at the top left."""
    across, down = (length / _POINTS_PER_INCH for length in gap)
    with _LOCK:
        graph = pygraphviz.AGraph(directed=True, rankdir="LR", ranksep=across, nodesep=down, ordering="out")
        try:
            # Without labels, Graphviz needs no font.
            graph.node_attr.update(label="", shape="box", fixedsize="true")
            graph.edge_attr.update(dir="none", tailport="e", headport="w")
            for box in boxes:
                width, height = (length / _POINTS_PER_INCH for length in sizes[box.id])
                graph.add_node(box.id, width=width, height=height)
                if box.parent is not None:
                    graph.add_edge(box.parent, box.id)
            graph.layout("dot")
            width, height = map(float, graph.graph_attr["bb"].split(",")[2:])
            return Layout(
                (width, height),
                {int(node): _points(node.attr["pos"], height)[0] for node in graph.nodes()},
                {int(edge[1]): _curve(_points(edge.attr["pos"], height)) for edge in graph.edges()},
            )
        finally:
            graph.close()


def _points(positions: str, height: float) -> list[Point]:
    pairs = (position.split(",") for position in positions.split())
    return [(float(x), height - float(y)) for x, y in pairs]


def _curve(controls: Sequence[Point]) -> list[Point]:
    """Points along a chain of cubic Bézier curves."""
    points = []
    for start in range(0, len(controls) - 3, 3):
        xs, ys = zip(*controls[start : start + 4], strict=True)
        for t in (step / _CURVE_STEPS for step in range(_CURVE_STEPS + 1)):
            weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3)
            x, y = (sum(w * value for w, value in zip(weights, axis, strict=True)) for axis in (xs, ys))
            points.append((x, y))
    return points
