"""Finds a chat's place in a discussion from the history that its client resends.

Text alone cannot tell two chats apart, so each reply opens with a label that no other has.
"""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from bot.chat_api.request import MAX_MESSAGES, Message
from bot.core.discussion import Exchange, new_id, root_of
from bot.core.errors import MoothallError

_LABEL = re.compile(r"`\s*\w{8}\s*#(\w{10})\s*`", re.ASCII)
# Some clients fold the reasoning into the text. Ours has no tag, since `escape` breaks them.
_REASONING = re.compile(r"<(details|think|thinking)\b.*?(?:</\1>|\Z)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Position:
    """Where a chat's history stands in relation to the stored replies."""

    last: Exchange | None
    """The latest reply up to which the history is as it happened."""
    tail: tuple[Message, ...]
    """What follows it."""

    def next_exchange(self, discussion: str) -> Exchange:
        return Exchange(new_id(10), self.last.id if self.last else "", discussion, digest(self.tail))


def label_of(exchange: Exchange) -> str:
    return f"`{root_of(exchange.discussion)} #{exchange.id}`"


def without_labels(text: str) -> str:
    return _LABEL.sub("", text).strip()


def one_per_reply(messages: Sequence[Message]) -> list[Message]:
    """One message for each reply, however the client has joined or split them."""
    tidy: list[Message] = []
    for message in messages:
        if message.role == "user":
            tidy.append(message)
            continue
        for text in _replies(_REASONING.sub("", message.text)):
            if tidy and tidy[-1].role == "assistant" and not _LABEL.match(text):
                text = f"{tidy.pop().text}\n{text}"
            tidy.append(Message("assistant", text))
            if len(tidy) > MAX_MESSAGES:
                raise MoothallError("endpoint.too_large")
    return tidy


def exchange_ids(messages: Sequence[Message]) -> set[str]:
    return {_exchange_id(message) for message in messages} - {""}


def locate(messages: Sequence[Message], known: Mapping[str, Exchange]) -> Position:
    last: Exchange | None = None
    start, asked = 0, ""
    for index, message in enumerate(messages):
        exchange = known.get(_exchange_id(message))
        if (
            exchange
            # A client may drop the oldest messages, so what led to the first reply here may be missing.
            and (index == 0 or exchange.asked == asked)
            and (last is None or exchange.parent == last.id)
            and exchange.said in ("", digest([message]))
        ):
            last, start, asked = exchange, index + 1, ""
        else:
            asked = digest([message], asked)
    return Position(last, tuple(messages[start:]))


def digest(messages: Sequence[Message], before: str = "") -> str:
    """Hash the messages onto the digest `before`, ignoring white space, which clients trim and alter."""
    for message in messages:
        before = hashlib.sha256(
            f"{before} {message.role} {''.join(message.text.split())}".encode()
        ).hexdigest()
    return before


def _exchange_id(message: Message) -> str:
    label = _LABEL.match(message.text) if message.role == "assistant" else None
    return label[1] if label else ""


def _replies(text: str) -> Iterator[str]:
    starts = [0, *(label.start() for label in _LABEL.finditer(text))]
    pieces = (text[start:end].strip() for start, end in zip(starts, [*starts[1:], len(text)], strict=True))
    return filter(None, pieces)
