import logging

import pytest

from tests.standins.hall import open_hall


@pytest.fixture
async def empty_hall(monkeypatch, caplog):
    """The bot is not started yet. A test fails if our code logs an exception."""
    async with open_hall(monkeypatch) as hall:
        yield hall
    faults = [r for r in caplog.get_records("call") if r.exc_info and r.levelno >= logging.ERROR]
    assert not faults


@pytest.fixture
async def hall(empty_hall):
    await empty_hall.start_bot()
    return empty_hall
