import pytest

from bot.store import open_store
from tests.engine.rig import Process, create_debate


@pytest.fixture
async def store(tmp_path):
    async with open_store("", tmp_path) as opened:
        yield opened


@pytest.fixture
async def new_process(store, caplog):
    await create_debate(store)
    made = []

    def make(**options):
        made.append(Process(store, **options))
        return made[-1]

    yield make
    for process in made:
        await process.sessions.close()
    assert not [record for record in caplog.get_records("call") if record.exc_info]
