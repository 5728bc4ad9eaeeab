"""A real MCP server with tools that misbehave. Run it for stdio, or with `http` to print its port."""

import asyncio
import os
import socket
import subprocess
import sys

import uvicorn
from mcp.server import MCPServer

server = MCPServer("shelf", log_level="CRITICAL")
shelved = []


@server.tool()
def shelve(title: str) -> str:
    """Put a book on the shelf."""
    shelved.append(title)
    return f"Shelved {title}; the shelf holds {len(shelved)}."


@server.tool()
def environment() -> str:
    return " ".join(f"{name}={value}" for name, value in os.environ.items())


@server.tool()
def huge() -> str:
    return "book " * 200_000


@server.tool()
def broken() -> str:
    raise ValueError("no such shelf")


@server.tool()
def helper() -> str:
    """Starts a child that would outlive the server, and gives both IDs."""
    return f"{os.getpid()} {subprocess.Popen(['sleep', '100'], stdout=subprocess.DEVNULL).pid}"


@server.tool()
async def hang() -> str:
    await asyncio.Future()


@server.tool()
def die() -> str:
    os._exit(1)


if sys.argv[1:] == ["http"]:
    listener = socket.create_server(("127.0.0.1", 0))
    print(listener.getsockname()[1], flush=True)  # noqa: T201
    uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="critical")).run([listener])
else:
    server.run()
