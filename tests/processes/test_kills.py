import pytest

from tests.standins.kills import survive_kills


@pytest.mark.timeout(300)
async def test_three_sigkills_lose_and_double_nothing(tmp_path):
    outcome = await survive_kills(tmp_path, kills=3, seed=1)
    assert outcome.messages_while_down == 3
    assert outcome.statements >= 27
