"""Personas, presets and rubrics, read afresh from the `personas` package and the operator's folder."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from bot.adapters.presets.avatars import avatar_of
from bot.adapters.presets.folder import BUILT_IN, Folder
from bot.adapters.presets.preset_file import find_preset, preset_names
from bot.adapters.presets.survey import Survey, survey
from bot.core.cast import Persona, Preset
from bot.core.language import Language

__all__ = ["PresetFiles", "Survey"]


class PresetFiles:
    def __init__(self, folder: Path | None = None) -> None:
        self._own = Folder(folder) if folder else None
        self._folders = (self._own, BUILT_IN) if self._own else (BUILT_IN,)

    async def names(self) -> list[str]:
        return await asyncio.to_thread(preset_names, self._folders)

    async def preset(
        self,
        name: str,
        language: Language,
        server_cast: Callable[[], Awaitable[Sequence[Persona]]] | None = None,
    ) -> Preset:
        file = await asyncio.to_thread(find_preset, self._folders, name, language)
        guests = await server_cast() if server_cast and file.has_open_cast else ()
        if file.has_open_cast and self._own and not guests:
            guests = await asyncio.to_thread(self._own.open_cast, language)
        return await asyncio.to_thread(file.build, guests)

    async def persona(self, name: str, language: Language) -> Persona:
        """One that is built in, unless the operator's folder has its own."""
        found = (folder.persona(name, language) for folder in self._folders)
        return (await asyncio.to_thread(lambda: next(filter(None, found)))).persona

    async def avatar(self, persona: Persona) -> bytes:
        return await asyncio.to_thread(avatar_of, persona, self._own.path if self._own else None)

    async def survey(self, language: Language) -> Survey:
        """Of the operator's folder, or else of the built-in one."""
        return await asyncio.to_thread(survey, self._folders, language)
