import pytest

from tests.standins.search import LoopbackSearch


@pytest.fixture
async def services():
    async with LoopbackSearch() as services:
        yield services
    assert services.violations == []
