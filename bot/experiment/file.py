"""Reads an experiment's TOML file, with errors that point at its lines."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bot.adapters.presets.data_file import DataFile, Where
from bot.core.errors import SetupError
from bot.core.language import Language, language_of
from bot.core.personas import BadField, fold
from bot.experiment.design import MAX_CONDITIONS, Condition, Design
from bot.experiment.values import FACTORS, OF_A_CONDITION, OF_THE_WHOLE, Readers

_BARE_SWITCH = re.compile(
    r"(?im)^([^\S\n]*(?:thinking|search|references?|comments?)\s*[=＝]\s*)"
    r"(true|false|yes|no|on|off|none|はい|いいえ|あり|なし)(?=[^\S\n]*(?:#|$))"
)
_CODE_FENCE = re.compile(r"\A\s*```\w*|```\s*\Z")
# In TOML's double quotes, the backslashes of a Windows path would be escapes.
_WINDOWS_PATH = re.compile(r"(?im)^[^\S\n]*references?\s*[=＝].*\\.*")


def read_design(path: Path, locale: Language = "en") -> Design:
    """Raises `SetupError`."""
    if not path.is_file():
        raise SetupError("experiment.no_file", path=str(path))
    try:
        return _File(path, path.parent).design(locale)
    except SetupError as error:
        if error.key == "personas.file_too_large":
            raise SetupError("experiment.file_too_large", **error.values) from None
        raise


def language_of_file(path: Path) -> Language | None:
    """For messages about it, so also when it has a mistake."""
    try:
        return read_design(path).language
    except SetupError:
        pass
    try:
        return "ja" if path.is_file() and re.search("[ぁ-ん]", DataFile(path, path.parent).text) else None
    except SetupError:
        return None


class _File(DataFile):
    def design(self, locale: Language) -> Design:
        self.text = _CODE_FENCE.sub(lambda fence: fence[0].replace("```", "#"), self.text)
        self.text = _BARE_SWITCH.sub(r'\1"\2"', self.text)
        self.text = _WINDOWS_PATH.sub(lambda line: re.sub(r"\\\\?", "/", line[0]), self.text)
        table = self.table()
        key = "conditions" if "conditions" in table else "condition"
        entries = table.pop(key, [])
        if "condition" in table:
            raise self._mistake("experiment.twice", ("condition",))
        shared = self._fields(table, FACTORS | OF_THE_WHOLE, ())
        whole = {name: shared.pop(name) for name in OF_THE_WHOLE if name in shared}
        conditions = self._conditions(key, entries, shared)
        languages = (language_of(condition.topic) for condition in conditions)
        whole.setdefault("language", next(filter(None, languages), locale))
        whole.setdefault("title", self.path.stem)
        return Design(conditions=conditions, folder=self.path.parent, **whole)

    def _conditions(self, key: str, entries: object, shared: Mapping[str, Any]) -> tuple[Condition, ...]:
        if not (isinstance(entries, list) and entries and all(isinstance(e, dict) for e in entries)):
            raise self._mistake("experiment.needs_conditions", (key,))
        if len(entries) > MAX_CONDITIONS:
            raise self.error_at((key,), "too_many", limit=MAX_CONDITIONS)
        conditions: dict[str, Condition] = {}
        for index, entry in enumerate(entries):
            where = (key, index)
            fields = {**shared, **self._fields(entry, OF_A_CONDITION | FACTORS, where)}
            if missing := next((name for name in ("name", "topic") if name not in fields), None):
                raise self.error_at(where, "missing", field=missing)
            if fold(fields["name"]) in conditions:
                raise self.error_at((*where, "name"), "id_taken", field="name")
            conditions[fold(fields["name"])] = Condition(**fields)
        return tuple(conditions.values())

    def _fields(self, table: Mapping[str, object], readers: Readers, within: Where) -> dict[str, Any]:
        names, fields = {_stem(name): name for name in readers}, {}
        for key, value in table.items():
            where = (*within, key)
            if (name := names.get(_stem(key))) is None:
                if within and _stem(key) in map(_stem, OF_THE_WHOLE):
                    raise self._mistake("experiment.belongs_above", where)
                raise self._mistake("experiment.unknown_field", where, fields=", ".join(readers))
            if name in fields:
                raise self._mistake("experiment.twice", where)
            if isinstance(value, list) and name in FACTORS and name not in ("reference", "comments"):
                raise self._mistake("experiment.one_value", where)
            try:
                fields[name] = readers[name](value)
            except BadField as bad:
                raise self.error_at(where, bad.reason, **bad.values, field=name) from None
        return fields

    def _mistake(self, key: str, where: Where, **values: str) -> SetupError:
        place = f"{self.label}:{self._line_of(where, '')}"
        return SetupError(key, where=place, field=repr(where[-1])[1:-1][:60], **values)


def _stem(key: str) -> str:
    """Singular or plural, in any case."""
    return re.sub("[- ]", "_", fold(key)).removesuffix("s")
