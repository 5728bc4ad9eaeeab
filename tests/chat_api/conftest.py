import pytest

from tests.standins.debater import Debater
from tests.standins.endpoint import Endpoint
from tests.standins.models import LoopbackOpenAI


@pytest.fixture
async def model():
    async with LoopbackOpenAI(Debater()) as model:
        yield model


@pytest.fixture
async def endpoint(model):
    endpoint = Endpoint(model)
    try:
        await endpoint.start()
        yield endpoint
    finally:
        await endpoint.stop()
