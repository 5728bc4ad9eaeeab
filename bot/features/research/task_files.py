"""A folder for each research task, under the data folder."""

import asyncio
import csv
import io
import os
import re
import secrets
import shutil
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import file_digest, sha256
from itertools import count
from pathlib import Path, PurePosixPath
from typing import TypeVar

from bot.core.discussion import BRANCH_MARK, root_of
from bot.core.errors import MoothallError
from bot.core.sources import MadeFile
from bot.core.text_files import decode_text
from bot.features.research.ports import Content

_DELIMITERS = {"csv": ",", "tsv": "\t"}
_NUMBER = re.compile(r"-(\d[\d,]*)?(\.\d+)?%?", re.ASCII)
# Excel would make a date of 9-17, 24/7 or 1-2-3, drop the zeros of 007, and round after 15 digits.
_MISREAD = re.compile(r"\d\d?( ?[-/] ?\d\d?){1,2}|0\d+|\d{16,}", re.ASCII)
# With `sep=`, a file chooses another delimiter, and so other cells than the ones that were checked.
_ORDERS = ("=", "+", "-", "@", "sep=")
MEGABYTE = 2**20
MOST_BYTES = 10 * MEGABYTE
_MOST_FILES = 200
_LONGEST_NAME = 80
# What some system forbids in a name, or reads as a device.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"|?*\\\ud800-\udfff]|^(?i:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)')
T = TypeVar("T")


def delimiter_of(name: str) -> str:
    """Empty unless it names a table. Windows drops the dots and spaces at a name's end."""
    _, dot, ending = name.rstrip(". ").lower().rpartition(".")
    return _DELIMITERS.get(ending, "") if dot else ""


def read_rows(text: str, delimiter: str) -> list[list[str]]:
    """Raises `ValueError`."""
    try:
        return list(csv.reader(io.StringIO(text.lstrip("\ufeff"), newline=""), delimiter=delimiter))
    except csv.Error as error:
        raise ValueError("not a table") from error


def table_bytes(rows: Iterable[Sequence[str]], delimiter: str) -> bytes:
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(map(_as_text, row) for row in rows)
    # Without the byte order mark, Excel reads the system's legacy encoding.
    return out.getvalue().encode("utf-8-sig", errors="replace")


def _as_text(cell: str) -> str:
    cell = cell.replace("\x00", "")
    # Japanese Excel takes the full-width signs for the start of a formula too.
    plain = unicodedata.normalize("NFKC", cell).strip().lower()
    is_order = plain.startswith(_ORDERS) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_order or _MISREAD.fullmatch(plain) else cell


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise MoothallError("research.file_too_large", megabytes=MOST_BYTES // MEGABYTE)


class TaskFolder:
    def __init__(self, root: Path) -> None:
        self._root = root.resolve()

    def names(self) -> list[str]:
        return sorted(map(self._name_of, self._files()))

    def read(self, name: str) -> bytes:
        path = self._inside(name)
        if not path.is_file():
            raise MoothallError("research.no_such_file")
        check_size(path.stat().st_size)
        return path.read_bytes()

    def outgoing(self, name: str) -> bytes:
        content = self.read(name)
        if not (delimiter := delimiter_of(name)):
            return content
        if not isinstance(rows := self._content(self._inside(name)), list):
            raise MoothallError("research.not_text")
        return table_bytes(rows, delimiter)

    def write(self, name: str, content: Content | bytes) -> str:
        path = self._inside(name)
        if not path.exists() and len(self.names()) >= _MOST_FILES:
            raise MoothallError("research.too_many_files", most=_MOST_FILES)
        if isinstance(content, bytes):
            self._replace(path, content)
        elif isinstance(content, str):
            self._replace(path, content.encode(errors="replace"))
        else:
            self._replace(path, table_bytes(content, delimiter_of(path.name)))
        return self._name_of(path)

    def add(self, name: str, content: bytes) -> MadeFile:
        plain = PurePosixPath(_UNSAFE.sub("_", re.split(r"[/\\]", name)[-1]).strip(". ") or "file")
        stem, suffix, digest = (
            plain.stem[: _LONGEST_NAME - 20],
            plain.suffix[:12],
            sha256(content).hexdigest(),
        )
        for number in count(1):
            path = self._root / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}"
            if not os.path.lexists(path) or (_is_plain(path) and _digest(path) == digest):
                break
        self._replace(path, content)
        return MadeFile(name=path.name, size=len(content), digest=digest)

    def hand_over(self, known: Collection[str]) -> list[MadeFile]:
        made = []
        for path in sorted(self._files()):
            if _digest(path) in known:
                continue
            # Whichever tool wrote it.
            if delimiter_of(path.name):
                try:
                    self._replace(path, self.outgoing(self._name_of(path)))
                except MoothallError:
                    continue  # It cannot be made safe.
            made.append(MadeFile(name=self._name_of(path), size=path.stat().st_size, digest=_digest(path)))
        return made

    def contents(self, without: Collection[str]) -> dict[str, Content]:
        found = {self._name_of(p): self._content(p) for p in self._files() if _digest(p) not in without}
        return {name: content for name, content in found.items() if content is not None}

    def discard(self, names: Collection[str], digests: Collection[str]) -> None:
        for path in list(self._files()):
            if self._name_of(path) in names or _digest(path) in digests:
                path.unlink(missing_ok=True)

    def _content(self, path: Path) -> Content | None:
        if path.stat().st_size > MOST_BYTES:
            return None
        with suppress(ValueError):
            content = path.read_bytes()
            if not content.startswith(b"%PDF-"):
                text, delimiter = decode_text(content), delimiter_of(path.name)
                return read_rows(text, delimiter) if delimiter else text
        return None

    def _files(self) -> Iterator[Path]:
        """Links are not followed."""
        for parent, _, names in os.walk(self._root):
            yield from filter(_is_plain, (Path(parent, name) for name in names))

    def _name_of(self, path: Path) -> str:
        return path.relative_to(self._root).as_posix()

    def _inside(self, name: str) -> Path:
        named = PurePosixPath(name)
        # An MCP server may have made a file under a name that we would not.
        is_usable = not any(map(_UNSAFE.search, named.parts)) or name in self.names()
        # With `..`, a member's file would have a second name, under which it could be overwritten.
        if is_usable and not named.is_absolute() and ".." not in named.parts:
            with suppress(RuntimeError):  # Links that form a loop.
                path = (self._root / named).resolve()
                if self._root in path.parents:
                    return path
        raise MoothallError("research.outside_folder")

    def _replace(self, path: Path, content: bytes) -> None:
        """Whole or not at all. The draft lies outside, so a kill leaves nothing to be handed over."""
        check_size(len(content))
        self._root.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = self._root.with_name(f"{secrets.token_hex(8)}.draft")
        try:
            draft.write_bytes(content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def _is_plain(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


class TaskFolders:
    def __init__(self, home: Path) -> None:
        self._root = home.absolute() / "tasks"

    def location(self, task: str) -> str:
        return str(self._own(task) / "files")

    def scratch(self, task: str) -> Path:
        """Where its MCP servers run."""
        return self._own(task) / "scratch"

    def check_size(self, size: int) -> None:
        check_size(size)

    async def names(self, task: str) -> list[str]:
        return await self._in(task, TaskFolder.names)

    async def read(self, task: str, name: str) -> bytes:
        return await self._in(task, lambda folder: folder.read(name))

    async def outgoing(self, task: str, name: str) -> bytes:
        return await self._in(task, lambda folder: folder.outgoing(name))

    async def write(self, task: str, name: str, content: Content | bytes) -> str:
        return await self._in(task, lambda folder: folder.write(name, content))

    async def add(self, task: str, name: str, content: bytes) -> MadeFile:
        return await self._in(task, lambda folder: folder.add(name, content))

    async def hand_over(self, task: str, known: Collection[str]) -> list[MadeFile]:
        return await self._in(task, lambda folder: folder.hand_over(known))

    async def contents(self, task: str, without: Collection[str]) -> dict[str, Content]:
        return await self._in(task, lambda folder: folder.contents(without))

    async def discard(self, task: str, names: Collection[str], digests: Collection[str]) -> None:
        await self._in(task, lambda folder: folder.discard(names, digests))

    async def remove(self, task: str) -> None:
        """With every branch, as in the store."""
        own = self._own(root_of(task))
        await self._in(task, lambda _: shutil.rmtree(own) if own.exists() else None)

    def _own(self, task: str) -> Path:
        root, _, branch = task.partition(BRANCH_MARK)
        if not (root.isalnum() and (root + branch).isalnum()):
            raise MoothallError("errors.unknown_discussion", id=task)
        return self._root / root / "branches" / branch if branch else self._root / root

    async def _in(self, task: str, work: Callable[[TaskFolder], T]) -> T:
        running = asyncio.ensure_future(
            asyncio.to_thread(lambda: work(TaskFolder(Path(self.location(task)))))
        )
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            # A thread cannot be stopped, and its write must not land after an erasure or a deletion.
            await asyncio.gather(running, return_exceptions=True)
            raise
        except OSError as error:
            raise MoothallError("research.folder_failed", cause=error.strerror or "") from None
