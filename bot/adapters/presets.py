"""Reads personas, presets and rubrics from the `personas` package."""

import asyncio
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from bot.core.cast import Persona, Preset
from bot.core.decoding import decode_text
from bot.core.errors import SetupError
from bot.core.language import LANGUAGES, Language

BUILT_IN = Path(str(files("personas")))


class PresetFiles:
    def __init__(self, folder: Path = BUILT_IN) -> None:
        self._folder = folder

    async def names(self) -> list[str]:
        return await asyncio.to_thread(self._names)

    async def preset(self, name: str, language: Language) -> Preset:
        return await asyncio.to_thread(self._preset, name.strip().lower(), language)

    async def avatar(self, persona: Persona) -> bytes | None:
        path = self._folder / "avatars" / Path(persona.avatar).name
        return await asyncio.to_thread(lambda: path.read_bytes() if path.is_file() else None)

    def _names(self) -> list[str]:
        return sorted(path.stem for path in (self._folder / "presets").glob("*.toml"))

    def _preset(self, name: str, language: Language) -> Preset:
        if name not in (names := self._names()):
            raise SetupError("errors.unknown_preset", name=name[:40], names=", ".join(names))
        path = self._folder / "presets" / f"{name}.toml"
        fields = _in_language(_read(path), language)
        fields["speakers"] = [self._persona(speaker, language) for speaker in fields.get("speakers", ())]
        if "judge" in fields:
            fields["judge"] = self._persona(fields["judge"], language)
        if "rubric" in fields:
            fields["rubric"] = _in_language(
                _read(self._folder / "rubrics" / f"{fields['rubric']}.toml"), language
            )
        try:
            return Preset(name=name, **fields)
        except ValidationError as error:
            raise _invalid(path, error) from None

    def _persona(self, persona_id: str, language: Language) -> Persona:
        path = self._folder / language / f"{persona_id}.toml"
        try:
            return Persona.model_validate(_read(path) | {"id": persona_id})
        except ValidationError as error:
            raise _invalid(path, error) from None


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode_text(path.read_bytes()))
    except OSError as error:
        raise SetupError("errors.bad_file", file=_label(path), cause=error.strerror or "") from None
    except ValueError as error:
        raise SetupError("errors.bad_file", file=_label(path), cause=str(error)) from None


def _in_language(table: dict[str, Any], language: Language) -> dict[str, Any]:
    shared = {key: value for key, value in table.items() if key not in LANGUAGES}
    return shared | dict(table.get(language, {}))


def _invalid(path: Path, error: ValidationError) -> SetupError:
    causes = (f"{'.'.join(map(str, item['loc']))}: {item['msg']}" for item in error.errors())
    return SetupError("errors.bad_file", file=_label(path), cause="; ".join(causes))


def _label(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"
