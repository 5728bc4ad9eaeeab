"""Waits for the processes of MCP servers to end."""

import asyncio
from contextlib import suppress

import psutil


async def until_gone(pids):
    async with asyncio.timeout(30):
        for pid in map(int, pids):
            with suppress(psutil.NoSuchProcess):
                while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                    await asyncio.sleep(0.02)
