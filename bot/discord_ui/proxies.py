"""Pairs a proxy bot's webhook repost with the member's message that it replaces.

Such bots post the text again, less its trigger, and delete the original: in either order.
"""

import time
from collections import deque
from dataclasses import dataclass

import discord

from bot.core.events import Contributed

_SECONDS = 10.0
_LONGEST_TRIGGER = 40


@dataclass(slots=True)
class Original:
    at: float
    thread_id: int
    point: Contributed
    deleted: bool = False
    repost: discord.Message | None = None


class Proxies:
    def __init__(self) -> None:
        self._recent: deque[Original] = deque()

    def heard(self, thread_id: int, point: Contributed) -> None:
        self._expire()
        self._recent.append(Original(time.monotonic(), thread_id, point))

    def reposted(self, message: discord.Message) -> Original | None:
        """Notes a repost; returns its original if that is deleted. A webhook that merely echoes gets none."""
        self._expire()
        text = message.clean_content.strip()
        # Of two that fit, one that is deleted already, else the newer.
        for original in sorted(self._recent, key=lambda original: (not original.deleted, -original.at)):
            fits = (
                text
                and text in original.point.text
                and len(original.point.text) - len(text) <= _LONGEST_TRIGGER
            )
            if fits and original.thread_id == message.channel.id and original.repost is None:
                original.repost = message
                return original if original.deleted else None
        return None

    def deleted(self, message_id: int) -> Original | None:
        """Notes a deletion, and returns the original if its repost has been seen too."""
        self._expire()
        for original in self._recent:
            if original.point.message_id == str(message_id):
                original.deleted = True
                return original if original.repost else None
        return None

    def _expire(self) -> None:
        while self._recent and self._recent[0].at < time.monotonic() - _SECONDS:
            self._recent.popleft()
