import logging

import pytest

from tests.standins.table import open_table


@pytest.fixture
async def table(tmp_path, caplog):
    async with open_table(tmp_path) as table:
        yield table
    assert not [record for record in caplog.get_records("call") if record.levelno >= logging.ERROR]
