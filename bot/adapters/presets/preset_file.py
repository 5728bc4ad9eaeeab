"""Reads a preset, with the personas and the rubric that it names."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bot.adapters.presets.data_file import BUILT_IN_PATH, DataFile
from bot.adapters.presets.folder import Folder
from bot.core.cast import Persona, Preset, Rubric
from bot.core.errors import SetupError
from bot.core.language import LANGUAGES, Language, language_of
from bot.core.personas import name_key

_LONGEST_NAME = 100  # Of a choice in Discord.
# The Evaluator's reply holds this beside the scores.
_RESERVED_CRITERION = "problem"


def preset_names(folders: Sequence[Folder]) -> list[str]:
    names = {name for folder in folders for name in folder.tables("presets")}
    return sorted(name for name in names if 0 < len(name) <= _LONGEST_NAME and name.isprintable())


def find_preset(folders: Sequence[Folder], name: str, language: Language) -> "PresetFile":
    for position, folder in enumerate(folders):
        if path := folder.tables("presets").get(name_key(name)):
            # A built-in preset keeps its own cast, whatever the operator's files happen to be called.
            return PresetFile(name_key(name), path, folders[position:], language)
    folders[0].require()
    raise SetupError("errors.unknown_preset", name=name.strip()[:40], names=", ".join(preset_names(folders)))


class PresetFile:
    def __init__(self, name: str, path: Path, folders: Sequence[Folder], language: Language) -> None:
        self._name, self._folders, self._language = name, folders, language
        self._file = DataFile(path, folders[0].path)
        self._fields, self._section = _in_language(self._file, language)
        self.has_open_cast = self._fields.pop("open_cast", False)
        if not isinstance(self.has_open_cast, bool):
            raise self._error("open_cast", "needs_switch")

    def build(self, guests: Sequence[Persona] = ()) -> Preset:
        """Builds the preset. Any `guests` take the speakers' places, and have no sides."""
        defaults = DataFile(BUILT_IN_PATH / "defaults" / "preset.toml", BUILT_IN_PATH).table()
        fields = defaults[self._language] | self._fields | {"name": self._name}
        if isinstance(names := fields.get("speakers", []), list):
            voices = [guest.model_copy(update={"role": "voice"}) for guest in guests]
            fields["speakers"] = voices or [self._persona(name, "speakers") for name in names]
        if "judge" in fields:
            fields["judge"] = self._persona(fields["judge"], "judge").model_copy(update={"role": "judge"})
            if "rubric" not in fields:
                raise self._error("judge", "needs_rubric")
        if "rubric" in fields:
            fields["rubric"] = self._rubric(fields["rubric"])
        fields["focus"] = _with_ids(fields["focus"], "focus")
        self._check_cast(fields)
        preset = self._file.validate(Preset, fields, self._section)
        # 90 words would be 90 characters otherwise.
        written_in = self._section or language_of(" ".join(_prose(self._fields))) or self._language
        if "max_length" in self._fields and written_in != self._language:
            ratio = defaults[self._language]["max_length"] / defaults[written_in]["max_length"]
            return preset.model_copy(update={"max_length": max(20, round(preset.max_length * ratio))})
        return preset

    def _check_cast(self, fields: dict[str, Any]) -> None:
        if not isinstance(speakers := fields["speakers"], list):
            raise self._error("speakers", "needs_list")
        cast: list[Persona] = [*speakers, *([fields["judge"]] if "judge" in fields else [])]
        for position, persona in enumerate(cast):
            if any(persona.id == p.id or name_key(persona.name) == name_key(p.name) for p in cast[:position]):
                raise self._error("speakers", "cast_twice", name=persona.name)
        if judge := next((speaker for speaker in speakers if speaker.role == "judge"), None):
            raise self._error("speakers", "judge_speaks", name=judge.name)

    def _persona(self, name: object, field: str) -> Persona:
        for folder in self._folders:
            if found := folder.persona(str(name), self._language):
                return found.persona
        raise self._error(field, "no_such_persona", name=str(name)[:60])

    def _rubric(self, name: object) -> Rubric:
        for folder in self._folders:
            if path := folder.tables("rubrics").get(name_key(str(name)).removesuffix(".toml")):
                return read_rubric(path, folder, self._language)
        raise self._error("rubric", "no_such_rubric", name=str(name)[:60])

    def _error(self, field: str, reason: str, **values: str) -> SetupError:
        return self._file.error_at((field,), reason, self._section, **values)


def read_rubric(path: Path, folder: Folder, language: Language) -> Rubric:
    file = DataFile(path, folder.path)
    fields, section = _in_language(file, language)
    if "criteria" in fields:
        fields["criteria"] = _with_ids(fields["criteria"], "criterion")
    rubric = file.validate(Rubric, fields, section)
    ids = [criterion.id for criterion in rubric.criteria]
    for position, criterion in enumerate(ids):
        if criterion in (_RESERVED_CRITERION, *ids[:position]):
            raise file.error_at(("criteria", position, "id"), "id_taken", section)
    if rubric.good_total > rubric.best_total:
        raise file.error_at(("good_total",), "too_large", section, limit=rubric.best_total)
    return rubric


def _in_language(file: DataFile, language: Language) -> tuple[dict[str, Any], str]:
    """The shared fields with one language's, and which that is: the other, if this has no table."""
    table = file.table()
    shared = {key: value for key, value in table.items() if key not in LANGUAGES}
    section = next((each for each in (language, *LANGUAGES) if each in table), "")
    if not isinstance(own := table.get(section, {}), dict):
        raise file.error_at((section,), "needs_table")
    return shared | {name_key(key): value for key, value in own.items()}, section


def _with_ids(entries: object, prefix: str) -> object:
    """Gives a numbered ID to each entry without one. A wrong shape is left for validation to name."""
    if not isinstance(entries, list):
        return entries
    return [{"id": f"{prefix}{n}"} | e if isinstance(e, dict) else e for n, e in enumerate(entries, 1)]


def _prose(fields: dict[str, Any]) -> list[str]:
    return [*fields.get("rules", ()), *(focus["instruction"] for focus in fields.get("focus", ()))]
