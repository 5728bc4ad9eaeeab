"""Discussions that grew from one another, and the replies by which a chat finds its place in them."""

import secrets
from dataclasses import dataclass

BRANCH_MARK = "."
# No 0, 1, i, l or o: people type these IDs.
_ID_ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz"


def new_id(length: int = 8) -> str:
    return "".join(secrets.choice(_ID_ALPHABET) for _ in range(length))


def new_branch_id(discussion: str) -> str:
    return f"{root_of(discussion)}{BRANCH_MARK}{new_id(6)}"


def root_of(discussion: str) -> str:
    """A discussion and its branches share one budget, and are deleted together."""
    return discussion.partition(BRANCH_MARK)[0]


@dataclass(frozen=True, slots=True)
class Exchange:
    """One reply in a chat. It holds no text, only digests of it."""

    id: str
    parent: str
    """The exchange before it in the chat; empty for the first."""
    discussion: str
    asked: str
    """Of the messages between the two."""
    said: str = ""
    """Of the reply; empty if it was cut off, so that the client may hold any part of it."""
    seq: int = 0
    """The log's length when the reply ended; 0 until then."""
