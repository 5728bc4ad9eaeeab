"""Opens a real model for a benchmark. The operator's own database and cast stay out of it."""

import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

from bot.config.loading import load_settings
from bot.startup import open_dependencies


@asynccontextmanager
async def open_engine(model):
    with tempfile.TemporaryDirectory() as home:
        flags = {"MOOTHALL_MODEL": model, "MOOTHALL_SEARCH": "none", "MOOTHALL_HOME": home}
        async with open_dependencies(load_settings(flags, folder=Path(home))) as deps:
            yield deps


@asynccontextmanager
async def open_caller(model):
    async with open_engine(model) as deps:
        yield deps.speaker
