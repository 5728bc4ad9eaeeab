"""Personas, presets and rubrics, from the `personas` package and from the operator's folder as it is now."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from bot.adapters.presets.avatars import avatar_of
from bot.adapters.presets.folder import BUILT_IN, Folder, Stamps, stamps_of
from bot.adapters.presets.preset_file import find_preset, preset_names
from bot.adapters.presets.survey import Survey, survey
from bot.core.cast import Persona, Preset
from bot.core.language import Language
from bot.core.personas import name_key

__all__ = ["PresetFiles", "Survey"]

T = TypeVar("T")


class _Readings:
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
        self._readings = _Readings()

    async def names(self) -> list[str]:
        return await asyncio.to_thread(preset_names, self._folders)

    async def preset(
        self,
        name: str,
        language: Language,
        server_cast: Callable[[], Awaitable[Sequence[Persona]]] | None = None,
    ) -> Preset:
        readings = await self._current_readings()
        file = await readings.get(
            (name_key(name), language), partial(find_preset, self._folders, name, language)
        )
        if server_cast and file.has_open_cast and (guests := await server_cast()):
            return await asyncio.to_thread(file.build, guests)
        own = self._own if file.has_open_cast else None
        return await readings.get(file, lambda: file.build(own.open_cast(language) if own else ()))

    async def persona(self, name: str, language: Language) -> Persona:
        """One that is built in, unless the operator's folder has its own."""
        found = (folder.persona(name, language) for folder in self._folders)
        return (await asyncio.to_thread(lambda: next(filter(None, found)))).persona

    async def avatar(self, persona: Persona) -> bytes:
        return await asyncio.to_thread(avatar_of, persona, self._own.path if self._own else None)

    async def survey(self, language: Language) -> Survey:
        """Of the operator's folder, or else of the built-in one."""
        return await asyncio.to_thread(survey, self._folders, language)

    async def _current_readings(self) -> _Readings:
        if self._own:
            stamps = await asyncio.to_thread(stamps_of, self._own.path)
            if stamps is None or stamps != self._readings.stamps:
                self._readings = _Readings(stamps)
        return self._readings
