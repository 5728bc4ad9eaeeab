"""Feeds a model's replies to a gate as they arrive, and can take back one that broke off."""

import asyncio
from collections.abc import Callable

from bot.formats.rounds.gate import Checked, Gate, Standards

# How long a finished sentence waits for the next word, which would prove it finished.
_QUIET_SECONDS = 0.04


class Transcript:
    def __init__(
        self, standards: Standards, on_sentence: Callable[[str], None] | None, on_retract: Callable[[], None]
    ) -> None:
        self.gate = Gate(standards, on_sentence)
        self._standards, self._on_sentence, self._on_retract = standards, on_sentence, on_retract
        self._whole: list[tuple[str, bool]] = []
        self._timer: asyncio.TimerHandle | None = None

    @property
    def reply(self) -> str:
        """As the model wrote it."""
        return " ".join(text for text, _ in self._whole)

    def feed(self, text: str) -> None:
        self.stop_timer()
        self.gate.feed(text)
        self._timer = asyncio.get_running_loop().call_later(_QUIET_SECONDS, self.gate.pause)

    def add(self, text: str, truncated: bool = False, fed: bool = False) -> None:
        """A whole reply, which was `fed` piece by piece or not at all."""
        self.stop_timer()
        self._whole.append((text, truncated))
        if not fed:
            self.gate.feed(text)
        self.gate.end_reply(truncated)

    def start_over(self) -> None:
        self.stop_timer()
        if self.gate.released:
            self._on_retract()
        self.gate = self._replayed(self._on_sentence)

    def check_again(self) -> Checked:
        """Once the translations that it lacked are at hand."""
        return self._replayed(None).result()

    def stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _replayed(self, on_sentence: Callable[[str], None] | None) -> Gate:
        gate = Gate(self._standards, on_sentence)
        for text, truncated in self._whole:
            gate.feed(text)
            gate.end_reply(truncated)
        return gate
