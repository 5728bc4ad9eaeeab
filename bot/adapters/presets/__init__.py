"""Personas, presets and rubrics, from the `personas` package and from the operator's folder as it is now."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from bot.adapters.presets.avatars import IMAGE_ENDINGS, avatar_of
from bot.adapters.presets.folder import BUILT_IN, PERSONA_ENDINGS, Folder, Stamps, file_stamps, open_cast_of
from bot.adapters.presets.persona_file import PersonaFile, read_persona
from bot.adapters.presets.preset_file import PresetFile, find_preset, preset_names, read_rubric
from bot.core.cast import Persona, Preset
from bot.core.errors import SetupError
from bot.core.language import LANGUAGES, Language
from bot.core.personas import name_key

T = TypeVar("T")


class _Cache:
    """What has been read while the operator's folder had these stamps. A failure is not kept."""

    def __init__(self, stamps: Stamps | None = None) -> None:
        self.stamps = stamps
        self._known: dict[Hashable, Any] = {}

    async def get(self, key: Hashable, read: Callable[[], T]) -> T:
        if key not in self._known:
            self._known.setdefault(key, await asyncio.to_thread(read))
        value: T = self._known[key]
        return value


class PresetFiles:
    def __init__(self, folder: Path | None = None) -> None:
        self._own = Folder(folder) if folder else None
        self._folders = (self._own, BUILT_IN) if self._own else (BUILT_IN,)
        self._cache = _Cache()

    async def names(self) -> list[str]:
        return await asyncio.to_thread(preset_names, self._folders)

    async def preset(
        self,
        name: str,
        language: Language,
        server_cast: Callable[[], Awaitable[Sequence[Persona]]] | None = None,
    ) -> Preset:
        cache = await self._current_cache()
        file = await cache.get(
            (name_key(name), language), partial(find_preset, self._folders, name, language)
        )
        if server_cast and file.has_open_cast and (guests := await server_cast()):
            return await asyncio.to_thread(file.build, guests)
        own = self._own if file.has_open_cast else None
        return await cache.get(file, lambda: file.build(own.open_cast(language) if own else ()))

    async def persona(self, name: str, language: Language) -> Persona:
        """Reads a persona from the operator's folder, or else the built-in one of that name."""
        found = (folder.persona(name, language) for folder in self._folders)
        return (await asyncio.to_thread(lambda: next(filter(None, found)))).persona

    async def avatar(self, persona: Persona) -> bytes:
        return await asyncio.to_thread(avatar_of, persona, self._own.path if self._own else None)

    async def survey(self, language: Language) -> "Survey":
        """Lists and checks the operator's folder, or else the built-in one."""
        return await asyncio.to_thread(_survey, self._folders, language)

    async def _current_cache(self) -> _Cache:
        if self._own:
            stamps = await asyncio.to_thread(file_stamps, self._own.path)
            if stamps is None or stamps != self._cache.stamps:
                self._cache = _Cache(stamps)
        return self._cache


@dataclass(slots=True)
class Survey:
    """A folder's contents with every problem in it, so that the operator can fix them in one go."""

    personas: list[PersonaFile] = field(default_factory=list)
    presets: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    """Files that may have been meant as personas."""
    problems: list[SetupError] = field(default_factory=list)

    @contextmanager
    def collecting_errors(self) -> Iterator[None]:
        try:
            yield
        except SetupError as error:
            if all((error.key, error.values) != (known.key, known.values) for known in self.problems):
                self.problems.append(error)


def _survey(folders: Sequence[Folder], language: Language) -> Survey:
    folder, found = folders[0], Survey()
    folder.require()
    for each in dict.fromkeys((language, *LANGUAGES)):
        personas = []
        for path in folder.persona_paths(each):
            with found.collecting_errors():
                personas.append(read_persona(path, folder.path))
        if each == language:
            found.personas = personas
        if folder is not BUILT_IN:
            with found.collecting_errors():
                open_cast_of(personas)
        for path in folder.tables("rubrics").values():
            with found.collecting_errors():
                read_rubric(path, folder, each)
        for name, path in folder.tables("presets").items():
            with found.collecting_errors():
                file = PresetFile(name, path, folders, each)
                file.build(open_cast_of(personas) if file.has_open_cast and folder is not BUILT_IN else ())
    found.presets = list(folder.tables("presets"))
    known = (*PERSONA_ENDINGS, *IMAGE_ENDINGS)
    found.ignored = [path.name for path in folder.files() if name_key(path.suffix) not in known]
    return found
