"""Reads JSON in which any field may be missing, null or of another type."""

from typing import TypeVar

T = TypeVar("T")


def pick(kind: type[T], value: object, *path: str | int) -> T:
    """The value at `path`, or an empty one of its kind."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and step < len(value):
            value = value[step]
        else:
            return kind()
    return value if isinstance(value, kind) else kind()


def results(reply: object, *path: str) -> list[object]:
    """A reply without its list is not "nothing found": it comes from something else, such as a proxy."""
    found = pick(dict, reply, *path[:-1]).get(path[-1])
    if not isinstance(found, list):
        raise ValueError("no list of results")
    return found[:20]
