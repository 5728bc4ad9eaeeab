"""The tools that need no set-up: search, the guarded fetch, and the task's folder."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bot.core.causes import Cause
from bot.core.errors import FetchError, MoothallError
from bot.core.model import Tool
from bot.core.prompts import phrase
from bot.core.search import Query
from bot.core.sources import Document, Source
from bot.core.text_files import decode_text
from bot.engine.dependencies import Dependencies
from bot.engine.ports import Reader
from bot.engine.source_index import find_sources
from bot.features.research.state import TaskState
from bot.features.research.task_files import Content, TaskFolder
from bot.views.strings import say

Result = tuple[str, tuple[Source, ...]]


@dataclass(frozen=True, slots=True)
class Offer:
    """A tool that a worker can be given."""

    tool: Tool
    """Under a name that is unique among all servers, and that models accept."""
    trust: Literal["read_only", "approved", "asks"]
    server: str = ""
    """Empty for one of our own."""
    name: str = ""
    """As its server knows it."""
    for_members: bool = True


class _Arguments(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Search(_Arguments):
    query: str = Field(min_length=1, max_length=300)


class _Fetch(_Arguments):
    url: str
    start: int = Field(default=0, ge=0)


class _Read(_Arguments):
    name: str
    start: int = Field(default=0, ge=0)


class _Write(_Arguments):
    name: str
    text: str


class _WriteTable(_Arguments):
    name: str
    rows: list[list[str]] = Field(min_length=1)


_SHAPES: dict[str, type[_Arguments]] = {
    "search": _Search,
    "fetch": _Fetch,
    "list_files": _Arguments,
    "read_file": _Read,
    "write_file": _Write,
    "write_csv": _WriteTable,
}
OWN_TOOLS = {
    name: Offer(
        Tool(name, phrase("own_tools", f"described.{name}"), shape.model_json_schema()),
        "approved" if name.startswith("write") else "read_only",
        name=name,
    )
    for name, shape in _SHAPES.items()
}


async def text_of_file(reader: Reader, name: str, content: bytes) -> str:
    """Extracts a file's text. Plain text stays as it is, since its lines may be a table's rows."""
    if content.startswith(b"%PDF-") or PurePosixPath(name).suffix.lower() in (".pdf", ".html", ".htm"):
        return (await reader.read_bytes(content, name)).text
    try:
        return await asyncio.to_thread(decode_text, content)
    except ValueError:
        raise FetchError("research.not_text") from None


class OwnTools:
    """Carries out one call of our own tools. `page` is how many characters a result may have."""

    def __init__(
        self, deps: Dependencies, state: TaskState, folder: TaskFolder, pages: dict[str, Document], page: int
    ) -> None:
        self._deps, self._state, self._pages, self._page = deps, state, pages, page
        self._folder = folder

    async def call(self, name: str, arguments: Mapping[str, Any]) -> Result:
        try:
            checked = _SHAPES[name].model_validate(arguments)
        except ValidationError as error:
            first = error.errors()[0]
            field = ".".join(map(str, first["loc"]))
            raise MoothallError("research.bad_arguments", field=field, cause=first["msg"]) from None
        run: Callable[..., Awaitable[Result]] = getattr(self, f"_{name}")
        return await run(**dict(checked))

    async def _search(self, query: str) -> Result:
        sources, failures = await find_sources(self._deps.search, Query(query), self._state.language)
        if not sources:
            cause = failures[0] if failures else Cause(key="research.nothing_found")
            raise MoothallError(cause.key, **cause.values)
        each = self._page // len(sources)
        sources = tuple(source.model_copy(update={"text": source.text[:each]}) for source in sources)
        return "\n\n".join(f"{s.title}\n{s.url}\n{s.text}" for s in sources), sources

    async def _fetch(self, url: str, start: int) -> Result:
        if url not in self._pages:
            document = await self._deps.reader.read_url(url)
            self._pages.clear()  # Only the latest is likely to be read further.
            self._pages[url] = document
        found = self._pages[url]
        text, host = found.text[start : start + self._page], urlsplit(found.url).hostname or found.url
        source = Source(
            title=found.title, text=text, url=found.url, credit=host, date=found.date, pages=found.pages
        )
        return f"{found.title}\n{found.url}\n{self._paged(found.text, start)}", (source,)

    async def _list_files(self) -> Result:
        return "\n".join(await self._folder.names()) or say(self._state.language, "research.no_files"), ()

    async def _read_file(self, name: str, start: int) -> Result:
        content = await self._folder.read(name)
        return self._paged(await text_of_file(self._deps.reader, name, content), start), ()

    async def _write_file(self, name: str, text: Content) -> Result:
        if PurePosixPath(name).as_posix().casefold() in map(str.casefold, self._state.files):
            raise MoothallError("research.members_file")
        return say(self._state.language, "research.written", name=await self._folder.write(name, text)), ()

    async def _write_csv(self, name: str, rows: list[list[str]]) -> Result:
        return await self._write_file(name if name.lower().endswith(".csv") else f"{name}.csv", rows)

    def _paged(self, text: str, start: int) -> str:
        end = start + self._page
        more = (
            say(self._state.language, "research.more", start=end, length=len(text)) if end < len(text) else ""
        )
        return f"{text[start:end]}\n{more}".rstrip()
