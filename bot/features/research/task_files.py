"""A folder for each research task, under the data folder."""

import asyncio
import csv
import io
import os
import re
import secrets
import shutil
import unicodedata
from collections.abc import Callable, Collection, Coroutine, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from hashlib import file_digest, sha256
from itertools import count
from pathlib import Path, PurePosixPath
from typing import Any, Concatenate, ParamSpec, TypeVar

from bot.core.discussion import BRANCH_MARK
from bot.core.errors import MoothallError
from bot.core.sources import MadeFile
from bot.core.text_files import decode_text

_DELIMITERS = {"csv": ",", "tsv": "\t"}
_NUMBER = re.compile(r"-(\d[\d,]*)?(\.\d+)?%?", re.ASCII)
# Excel would make a date of 9-17, 24/7 or 1-2-3, drop the zeros of 007, and round after 15 digits.
_MISREAD = re.compile(r"\d\d?( ?[-/] ?\d\d?){1,2}|0\d+|\d{16,}", re.ASCII)
# With `sep=`, a file chooses another delimiter, and so other cells than the ones that were checked.
_FORMULA_STARTS = ("=", "+", "-", "@", "sep=")
MEGABYTE = 2**20
MOST_BYTES = 10 * MEGABYTE
_MOST_FILES = 200
_LONGEST_NAME = 80
# What some system forbids in a name, or reads as a device.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f<>:"|?*\\\ud800-\udfff]|^(?i:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)')
P = ParamSpec("P")
T = TypeVar("T")
Content = str | list[list[str]]
"""A text file, or a table's rows."""


def delimiter_of(name: str) -> str:
    """A table's delimiter, or "" for another file. Windows drops the dots and spaces at a name's end."""
    _, dot, ending = name.rstrip(". ").lower().rpartition(".")
    return _DELIMITERS.get(ending, "") if dot else ""


def read_rows(text: str, delimiter: str) -> list[list[str]]:
    """Parses a table, or raises `ValueError`."""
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
    is_formula = plain.startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if is_formula or _MISREAD.fullmatch(plain) else cell


def check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise MoothallError("research.file_too_large", megabytes=MOST_BYTES // MEGABYTE)


def _in_thread(
    work: Callable[Concatenate["TaskFolder", P], T],
) -> Callable[Concatenate["TaskFolder", P], Coroutine[Any, Any, T]]:
    """Makes a blocking method awaitable."""

    async def run(folder: "TaskFolder", /, *args: P.args, **kwargs: P.kwargs) -> T:
        running = asyncio.ensure_future(asyncio.to_thread(work, folder, *args, **kwargs))
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            # A thread cannot be stopped, and its write must not land after an erasure or a deletion.
            await asyncio.gather(running, return_exceptions=True)
            raise
        except OSError as error:
            raise MoothallError("research.folder_failed", cause=error.strerror or "") from None

    return run


class TaskFolder:
    """One task's files. A name that leads out of the folder, like any failure, raises `MoothallError`."""

    def __init__(self, home: Path, task: str) -> None:
        root, _, branch = task.partition(BRANCH_MARK)
        if not (root.isalnum() and (root + branch).isalnum()):
            raise MoothallError("errors.unknown_discussion", id=task)
        self._with_branches = home.absolute() / "tasks" / root
        own = self._with_branches / "branches" / branch if branch else self._with_branches
        self.path = own / "files"
        self.scratch = own / "scratch"
        """Where its MCP servers run."""

    @cached_property
    def _root(self) -> Path:
        return self.path.resolve()

    @_in_thread
    def names(self) -> list[str]:
        return sorted(map(self._name_of, self._files()))

    @_in_thread
    def read(self, name: str) -> bytes:
        return self._existing(name).read_bytes()

    @_in_thread
    def outgoing(self, name: str) -> bytes:
        """Reads a file for people. A table is made safe to open, since a worker may have changed it."""
        return self._safe_table(name) if delimiter_of(name) else self._existing(name).read_bytes()

    @_in_thread
    def write(self, name: str, content: Content | bytes) -> str:
        """Writes a file, and returns its name in plain form."""
        path = self._inside(name)
        if not path.exists() and len(list(self._files())) >= _MOST_FILES:
            raise MoothallError("research.too_many_files", most=_MOST_FILES)
        if isinstance(content, bytes):
            self._replace(path, content)
        elif isinstance(content, str):
            self._replace(path, content.encode(errors="replace"))
        else:
            self._replace(path, table_bytes(content, delimiter_of(path.name)))
        return self._name_of(path)

    @_in_thread
    def add(self, name: str, content: bytes) -> MadeFile:
        """Stores a member's file under a safe name that no other content has."""
        plain = PurePosixPath(_UNSAFE.sub("_", re.split(r"[/\\]", name)[-1]).strip(". ") or "file")
        stem, suffix = plain.stem[: _LONGEST_NAME - 20], plain.suffix[:12]
        digest = sha256(content).hexdigest()
        for number in count(1):
            path = self._root / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}"
            if not os.path.lexists(path) or (_is_plain(path) and _digest(path) == digest):
                break
        self._replace(path, content)
        return MadeFile(name=path.name, size=len(content), digest=digest)

    @_in_thread
    def hand_over(self, known: Collection[str]) -> list[MadeFile]:
        """Lists the files whose digests are not `known`, and makes their tables safe to open."""
        made = []
        for path in sorted(self._files()):
            if _digest(path) in known:
                continue
            # Whichever tool wrote it.
            if delimiter_of(path.name):
                try:
                    self._replace(path, self._safe_table(self._name_of(path)))
                except MoothallError:
                    continue  # It cannot be made safe.
            made.append(MadeFile(name=self._name_of(path), size=path.stat().st_size, digest=_digest(path)))
        return made

    @_in_thread
    def contents(self, without: Collection[str]) -> dict[str, Content]:
        """Reads every text file, except those with these digests."""
        found = {self._name_of(p): self._content(p) for p in self._files() if _digest(p) not in without}
        return {name: content for name, content in found.items() if content is not None}

    @_in_thread
    def discard(self, names: Collection[str], digests: Collection[str]) -> None:
        for path in list(self._files()):
            if self._name_of(path) in names or _digest(path) in digests:
                path.unlink(missing_ok=True)

    @_in_thread
    def remove(self) -> None:
        """Deletes the folder together with every branch's, as the store does."""
        if self._with_branches.exists():
            shutil.rmtree(self._with_branches)

    def _existing(self, name: str) -> Path:
        path = self._inside(name)
        if not path.is_file():
            raise MoothallError("research.no_such_file")
        check_size(path.stat().st_size)
        return path

    def _safe_table(self, name: str) -> bytes:
        if not isinstance(rows := self._content(self._existing(name)), list):
            raise MoothallError("research.not_text")
        return table_bytes(rows, delimiter_of(name))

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
        """Walks the folder's files without following links."""
        for parent, _, names in os.walk(self._root):
            yield from filter(_is_plain, (Path(parent, name) for name in names))

    def _name_of(self, path: Path) -> str:
        return path.relative_to(self._root).as_posix()

    def _inside(self, name: str) -> Path:
        named = PurePosixPath(name)
        # An MCP server may have made a file under a name that we would not.
        is_usable = not any(map(_UNSAFE.search, named.parts)) or name in map(self._name_of, self._files())
        # With `..`, a member's file would have a second name, under which it could be overwritten.
        if is_usable and not named.is_absolute() and ".." not in named.parts:
            with suppress(RuntimeError):  # Links that form a loop.
                path = (self._root / named).resolve()
                if self._root in path.parents:
                    return path
        raise MoothallError("research.outside_folder")

    def _replace(self, path: Path, content: bytes) -> None:
        """Writes a file atomically. The draft lies outside, so a kill leaves nothing to be handed over."""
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
