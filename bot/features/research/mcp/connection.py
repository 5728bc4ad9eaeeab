"""One task's connection to one MCP server. Importing this module takes seconds."""

import asyncio
import json
import logging
import os
import shutil
import sys
import tempfile
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any, TextIO

import httpx2
import mcp_types
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from bot.core.errors import MoothallError
from bot.core.language import shorten
from bot.features.research.mcp.config import TASK_DIR, McpServerConfig

# `npx` may have to download the server first.
_START_SECONDS = 120
_MOST_TOOLS = 500
_PROCESS_GUARD = str(Path(__file__).with_name("process_guard.py"))

# It logs whole messages, and with them members' text.
logging.getLogger("mcp").setLevel(logging.CRITICAL)
logging.getLogger("httpx2").setLevel(logging.WARNING)


class Connection:
    """Runs the client in an asyncio task of its own: it must end where it began, and may be cancelled."""

    def __init__(self, name: str, server: McpServerConfig, base: Path, files: Path, scratch: Path) -> None:
        self.tools: list[mcp_types.Tool] = []
        self.start_error = ""
        """Why it did not start. For the operator alone."""
        self._name, self._server, self._base = name, server, base
        self._files, self._scratch = files, scratch
        self._client: Client | None = None
        self._closing, self._settled = asyncio.Event(), asyncio.Event()
        self._starting: asyncio.Timeout | None = None
        self._owner = asyncio.create_task(self._run())

    @property
    def is_over(self) -> bool:
        return self._closing.is_set() or self._owner.done()

    async def ready(self) -> Client:
        await self._settled.wait()
        if self._client is None:
            raise MoothallError("toolbox.not_started", server=self._name)
        return self._client

    async def call(self, tool: str, arguments: Mapping[str, Any]) -> tuple[bool, str]:
        client = await self.ready()
        try:
            async with asyncio.timeout(self._server.seconds):
                result = await client.call_tool(tool, dict(arguments))
        except TimeoutError:
            failure = MoothallError("toolbox.hung", server=self._name, seconds=self._server.seconds)
        except Exception as error:
            if isinstance(error, MCPError) and error.code != mcp_types.CONNECTION_CLOSED:
                return False, str(error)
            failure = MoothallError("toolbox.died", server=self._name)
        else:
            return not result.is_error, _text_of(result)
        await self.close()
        raise failure

    async def close(self) -> None:
        self._closing.set()
        if self._starting and not self._starting.expired():
            self._starting.reschedule(0)
        await asyncio.wait([self._owner])

    async def _run(self) -> None:
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as errors:
            try:
                async with AsyncExitStack() as stack:
                    try:
                        async with asyncio.timeout(0 if self.is_over else _START_SECONDS) as self._starting:
                            client = await self._connect(stack, errors)
                    finally:
                        self._starting = None
                    self._client = client
                    self._settled.set()
                    await self._closing.wait()
            except Exception as error:
                self.start_error = await asyncio.to_thread(_tail, errors) or _describe(error)
            finally:
                self._client = None
                self._closing.set()
                self._settled.set()

    async def _connect(self, stack: AsyncExitStack, errors: TextIO) -> Client:
        server = self._server
        if server.url:
            timeout = httpx2.Timeout(10, read=server.seconds + 5)
            http = await asyncio.to_thread(httpx2.AsyncClient, headers=server.headers, timeout=timeout)
            stack.push_async_callback(http.aclose)
            transport = streamable_http_client(server.url, http_client=http, keep_open_on_network_error=True)
        else:
            transport = stdio_client(await asyncio.to_thread(self._launch), errors)
        client = await stack.enter_async_context(Client(transport, validate_tool_results=False))
        cursor = None
        for _ in range(_MOST_TOOLS):
            page = await client.list_tools(cursor=cursor)
            self.tools += page.tools
            if not (cursor := page.next_cursor) or len(self.tools) >= _MOST_TOOLS:
                break
        return client

    def _launch(self) -> StdioServerParameters:
        server = self._server
        self._files.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for folder in (self._files, self._scratch):
            folder.mkdir(parents=True, exist_ok=True)
        env = {name: self._with_task_dir(value) for name, value in server.env.items()}
        args, command = list(map(self._with_task_dir, server.args)), server.command.strip()
        if Path(command).name != command:
            command = str(self._base / Path(command).expanduser())
        if not (found := shutil.which(command, path=env.get("PATH"))):
            raise FileNotFoundError(f"command not found: {server.command}")
        if os.name == "posix":
            found, args = sys.executable, ["-I", "-S", _PROCESS_GUARD, str(os.getpid()), found, *args]
        # Not our own working folder, where a server that confines itself to it would find `.env`.
        cwd = self._base / self._with_task_dir(server.cwd) if server.cwd else self._scratch
        return StdioServerParameters(command=found, args=args, env=env, cwd=cwd)

    def _with_task_dir(self, text: str) -> str:
        return text.replace(TASK_DIR, str(self._files))


def _text_of(result: mcp_types.CallToolResult) -> str:
    texts = []
    for block in result.content:
        holder = block.resource if isinstance(block, mcp_types.EmbeddedResource) else block
        texts.append(getattr(holder, "text", None) or f"[{block.type}] {getattr(holder, 'uri', '')}".strip())
    if not texts and result.structured_content is not None:
        return json.dumps(result.structured_content, ensure_ascii=False)
    return "\n".join(texts)


def _tail(errors: TextIO) -> str:
    with suppress(OSError):
        errors.seek(max(0, errors.seek(0, os.SEEK_END) - 400))
        return " ".join(errors.read().split())
    return ""


def _describe(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return shorten(str(error), 300) or type(error).__name__
