"""A discussion as the store knows it: its header, its receipts and its branches."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from bot.core.events import Event, Record

Status = Literal["running", "resting", "paused", "ended"]
BRANCH_MARK = "."
# No 0, 1, i, l or o: people type these IDs.
_ID_ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz"


@dataclass(frozen=True, slots=True)
class Place:
    front: str
    """The front end that holds it: "discord" or "terminal"."""
    server: str = ""
    channel: str = ""
    thread: str = ""

    def link(self, message_id: str = "") -> str:
        """The Discord address of the thread, or of a message in it; empty outside Discord."""
        address = f"https://discord.com/channels/{self.server}/{self.thread}/{message_id}"
        return address.rstrip("/") if self.thread else ""


@dataclass(frozen=True, slots=True)
class Header:
    id: str
    place: Place
    format: str
    title: str
    """The topic; empty once erased."""
    starter: str
    """The ID of the member who started it; empty once erased."""
    status: Status
    started_at: float
    active_at: float
    last_seq: int
    delivered: int
    """The `seq` up to which every event has been shown."""
    epoch: int
    """A counter raised by whatever makes a model call in flight worthless: stop, pause, erasure, takeover."""
    owner: str
    """The process that last ran it."""


@dataclass(frozen=True, slots=True)
class Stored:
    header: Header
    records: list[Record]
    drafts: tuple[Event, ...]
    """Results that were written ahead and wait for their time."""


@dataclass(frozen=True, slots=True)
class Receipt:
    """Proof that one part of an event's post stands in its thread."""

    seq: int
    part: int
    message_id: str
    webhook_id: str = ""


def message_links(place: Place, receipts: Sequence[Receipt]) -> dict[int, str]:
    """The address of each event's post, by its `seq`."""
    return {receipt.seq: place.link(receipt.message_id) for receipt in receipts if receipt.part == 0}


def new_id(length: int = 8) -> str:
    return "".join(secrets.choice(_ID_ALPHABET) for _ in range(length))


def new_branch_id(discussion: str) -> str:
    return f"{root_of(discussion)}{BRANCH_MARK}{new_id(6)}"


def root_of(discussion: str) -> str:
    """The ID of a branch's original discussion. They share one budget, and are deleted together."""
    return discussion.partition(BRANCH_MARK)[0]


@dataclass(frozen=True, slots=True)
class Exchange:
    """One reply in a chat. It holds no text, only digests of it."""

    id: str
    parent: str
    """The exchange before it in the chat; empty for the first."""
    discussion: str
    asked: str
    """A digest of the messages between the parent's reply and this one."""
    said: str = ""
    """A digest of the reply; empty if it was cut off, so that the client may hold any part of it."""
    seq: int = 0
    """The log's length when the reply ended; 0 until then."""
