from functools import partial

import pytest

from bot.store import open_store
from tests.standins.postgres import postgres  # noqa: F401


@pytest.fixture(params=["sqlite", "postgres"])
def url(request):
    return request.getfixturevalue("postgres").fresh_url() if request.param == "postgres" else ""


@pytest.fixture
def reopen(url, tmp_path):
    """Opens the test's database, as another process would."""
    return partial(open_store, url, tmp_path)


@pytest.fixture
async def store(reopen):
    async with reopen() as opened:
        yield opened
