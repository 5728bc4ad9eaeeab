"""Thins llama.cpp's reports on reading a prompt to the few that are worth a member's attention."""

from collections.abc import Mapping

from bot.core.model import OnReading

_LONG_TOKENS = 500
_WORTH_TELLING_SECONDS = 10
_MOST_REPORTS = 4


class ReadingProgress:
    def __init__(self, on_reading: OnReading | None) -> None:
        self._on_reading = on_reading
        self._last_part = -1

    def update(self, progress: Mapping[str, float]) -> None:
        # The server's counts include the cached beginning, which takes no time.
        total, done = progress["total"] - progress["cache"], progress["processed"] - progress["cache"]
        if not self._on_reading or total < _LONG_TOKENS or not 0 < done < total:
            return
        seconds_left = progress["time_ms"] / 1000 * (total - done) / done
        part = int(done / total * _MOST_REPORTS)
        if part > self._last_part and seconds_left >= _WORTH_TELLING_SECONDS:
            self._last_part = part
            self._on_reading(done / total, seconds_left)
