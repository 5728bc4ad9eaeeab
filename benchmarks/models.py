"""Opens a real model for a benchmark. The operator's own database and cast stay out of it."""

import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

from bot.app import open_parts
from bot.config.loading import load_settings


@asynccontextmanager
async def open_engine(model):
    with tempfile.TemporaryDirectory() as home:
        flags = {"MOOTHALL_MODEL": model, "MOOTHALL_SEARCH": "none", "MOOTHALL_HOME": home}
        async with open_parts(load_settings(flags, folder=Path(home))) as parts:
            yield parts


@asynccontextmanager
async def open_caller(model):
    async with open_engine(model) as parts:
        yield parts.speaker
