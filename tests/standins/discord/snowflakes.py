"""IDs that rise strictly and carry their creation time, as Discord's do."""

import time
from datetime import UTC, datetime

EPOCH_MILLISECONDS = 1420070400000
TIME_SHIFT = 22


class Snowflakes:
    def __init__(self):
        self._last = 0

    def next(self):
        now = (int(time.time() * 1000) - EPOCH_MILLISECONDS) << TIME_SHIFT
        self._last = max(now, self._last + 1)
        return self._last

    def next_on_shard(self, shard, shard_count):
        snowflake = self.next()
        self._last = snowflake + ((shard - shard_of(snowflake, shard_count)) % shard_count << TIME_SHIFT)
        return self._last


def shard_of(guild_id, shard_count):
    return (guild_id >> TIME_SHIFT) % shard_count


def timestamp_of(snowflake):
    return datetime.fromtimestamp(((snowflake >> TIME_SHIFT) + EPOCH_MILLISECONDS) / 1000, UTC).isoformat()


def timestamp_now():
    return datetime.now(UTC).isoformat()


def optional_id(snowflake):
    return None if snowflake is None else str(snowflake)
