"""Reads one persona: our TOML, or the plain text that local debate servers use."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bot.adapters.presets.avatars import find_avatar
from bot.adapters.presets.data_file import DataFile
from bot.core import personas
from bot.core.cast import Persona
from bot.core.model import parse_model_name
from bot.core.personas import BadField

LONGEST_NAME = 70
LONGEST_CHARACTER = 20_000
_PLAIN_FIELDS = ("model", "temperature", "name", "character")
_TEXT_FIELDS = ("name", "character", "model", "server", "colour", "color", "avatar", "emoji", "role")
_FIELDS = (*_TEXT_FIELDS, "search_angle", "temperature", "open_cast")
_ELSEWHERE = {"speakers": "presets", "good_total": "rubrics", "criteria": "rubrics"}
_LONGEST_EMOJI = 9


@dataclass(frozen=True, slots=True)
class PersonaFile:
    persona: Persona
    label: str
    in_open_cast: bool


def stem_of(path: Path) -> str:
    """A file's name without its endings. Notepad adds `.txt` to a name that already has one."""
    return Path(path.stem).stem if path.stem.lower().endswith((".toml", ".txt")) else path.stem


def read_persona(path: Path, root: Path) -> PersonaFile:
    file = DataFile(path, root)
    is_toml = path.name.lower().endswith((".toml", ".toml.txt"))
    written, lines = (file.table(), {}) if is_toml else _plain_fields(file)
    try:
        fields = _checked(written) | find_avatar(written.get("avatar", ""), stem_of(path), path.parent, root)
    except BadField as bad:
        field = str(bad.values["field"])
        if field in lines:
            raise file.error(bad.reason, lines[field], **bad.values) from None
        raise file.error_at((field,), bad.reason, **bad.values) from None
    persona = file.validate(Persona, fields | {"id": personas.persona_id(stem_of(path))})
    return PersonaFile(persona, file.label, written.get("open_cast", True) and persona.role != "judge")


def _plain_fields(file: DataFile) -> tuple[dict[str, Any], dict[str, int]]:
    """The fields, and the line on which each begins."""
    numbered = [(n, line.strip()) for n, line in enumerate(file.text.split("\n"), 1) if line.strip()]
    if len(numbered) < len(_PLAIN_FIELDS):
        raise file.error("too_few_lines", numbered[-1][0] + 1 if numbered else 1, count=len(numbered))
    numbers, texts = zip(*numbered, strict=True)
    values = (*texts[:3], "\n".join(texts[3:]))
    return dict(zip(_PLAIN_FIELDS, values, strict=True)), dict(zip(_PLAIN_FIELDS, numbers, strict=False))


def _checked(written: dict[str, Any]) -> dict[str, Any]:
    for field, value in written.items():
        if field in _ELSEWHERE:
            raise BadField("wrong_folder", field=field, folder=_ELSEWHERE[field])
        if field not in _FIELDS:
            is_access = any(word in field for word in ("url", "key", "host", "token", "endpoint"))
            raise BadField("no_access_here" if is_access else "unknown_field", field=field[:60])
        if field in _TEXT_FIELDS and not isinstance(value, str):
            raise BadField("needs_text", field=field)
    if not isinstance(written.get("open_cast", True), bool):
        raise BadField("needs_switch", field="open_cast")
    if missing := next((field for field in ("name", "character") if field not in written), None):
        raise BadField("missing", field=missing)
    if len(emoji := written.get("emoji", "").strip()) > _LONGEST_EMOJI:
        raise BadField("too_long", field="emoji", length=len(emoji), most=_LONGEST_EMOJI)
    colour_field = "color" if "color" in written else "colour"
    return {
        "model": _model(written.get("model", "").strip(), written.get("server", "").strip()),
        "temperature": personas.read_temperature(str(written.get("temperature", ""))),
        "name": (name := personas.read_name(written["name"], LONGEST_NAME)),
        "character": personas.read_character(written["character"], LONGEST_CHARACTER),
        "colour": personas.read_colour(written.get(colour_field, ""), name, colour_field),
        "role": personas.name_key(written.get("role", "")) or "voice",
        "emoji": emoji,
        "search_angle": written.get("search_angle", ""),
    }


def _model(model: str, server: str) -> str:
    if not model:
        if server:
            raise BadField("bad_server", field="server")
        return ""
    try:
        name = parse_model_name(model)
    except ValueError:
        raise BadField("bad_model", field="model") from None
    if not server:
        return str(name)
    try:
        named = parse_model_name(f"openai@{server}:{name.model}")
    except ValueError:
        raise BadField("bad_server", field="server") from None
    if (
        name.provider not in ("", "openai")
        or name.server not in ("", named.server)
        or named.model != name.model
    ):
        raise BadField("bad_server", field="server")
    return str(named)
