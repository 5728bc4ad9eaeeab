import pytest

from bot.adapters.models.embedded.client import ReadingProgress


@pytest.mark.parametrize(
    ("total", "cached", "tokens_a_second", "expected"),
    [
        (2048, 0, 16, [(6, 120), (25, 96), (50, 64), (75, 32)]),
        (3000, 1976, 16, [(12, 56), (25, 48), (50, 32), (75, 16)]),
        (3000, 2700, 4, []),
        (2048, 0, 500, []),
    ],
    ids=["long", "partly cached", "mostly cached", "fast machine"],
)
def test_only_a_long_wait_is_told_and_at_most_four_times(total, cached, tokens_a_second, expected):
    told = []
    reading = ReadingProgress(lambda share, seconds: told.append((int(share * 100), seconds)))
    for processed in (*range(cached, total, 128), total):
        spent = (processed - cached) / tokens_a_second * 1000
        reading.update({"total": total, "cache": cached, "processed": processed, "time_ms": spent})
    assert told == expected
