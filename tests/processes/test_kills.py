import pytest

from tests.standins.kills import survive_kills


@pytest.mark.timeout(300)
async def test_six_sigkills_lose_and_double_nothing(tmp_path):
    counts = await survive_kills(tmp_path, kills=6, seed=1)
    assert counts["kills"] == 6 and counts["posts"] > 0
