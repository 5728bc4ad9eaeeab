"""An experiment's design, and reading it from a TOML file with errors that point at its lines."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from bot.adapters.presets.data_file import DataFile, Where
from bot.core.cast import MAX_ROUNDS
from bot.core.controls import MAX_CONTRIBUTION, MAX_TOPIC
from bot.core.errors import SetupError
from bot.core.language import Language, language_of
from bot.core.model import parse_model_name
from bot.core.personas import BadField, name_key
from bot.engine.discussions import MAX_REFERENCES
from bot.views.exports.page import printable

MAX_CONDITIONS = 24
MAX_REPEATS = 100
MAX_COMMENTS = 10
MAX_NAME = 60
MAX_TITLE = 200
FEWEST_RUNS = 5
"""With fewer, the spread between runs is too poorly known for the report to call a difference."""
_YES = ("true", "yes", "on", "1", "はい", "あり")
_NO = ("false", "no", "off", "0", "none", "", "いいえ", "なし")
_LANGUAGES: dict[str, Language] = {"en": "en", "english": "en", "英語": "en"}
_LANGUAGES |= {"ja": "ja", "jp": "ja", "japanese": "ja", "日本語": "ja"}
_LONGEST_ADDRESS = 2000
_BARE_SWITCH = re.compile(
    r"(?im)^([^\S\n]*(?:thinking|search|references?|comments?)\s*[=＝]\s*)"
    r"(true|false|yes|no|on|off|none|はい|いいえ|あり|なし)(?=[^\S\n]*(?:#|$))"
)
_CODE_FENCE = re.compile(r"\A\s*```\w*|```\s*\Z")
# In TOML's double quotes, the backslashes of a Windows path would be escapes.
_WINDOWS_PATH = re.compile(r"(?im)^[^\S\n]*references?\s*[=＝].*\\.*")


@dataclass(frozen=True, slots=True)
class Condition:
    name: str
    topic: str
    reference: tuple[str, ...] = ()
    comments: tuple[str, ...] = ()
    comments_after: int = 1
    """The round that they follow; 0 puts them before the first."""
    thinking: bool = False
    rounds: int | None = None
    preset: str = ""
    model: str = ""
    search: bool = False


@dataclass(frozen=True, slots=True)
class Design:
    title: str
    language: Language
    conditions: tuple[Condition, ...]
    """The others are compared with the first."""
    folder: Path
    """Where its references are looked for."""
    repeats: int = FEWEST_RUNS
    judge: str = ""

    def order(self) -> list[tuple[str, int]]:
        """The runs in order. Each block has every condition, so it is balanced wherever it stops."""
        names = [condition.name for condition in self.conditions]
        return [
            (names[(block + place) % len(names)], block + 1)
            for block in range(self.repeats)
            for place in range(len(names))
        ]


def _text(value: object, longest: int) -> str:
    if not isinstance(value, str):
        raise BadField("needs_text")
    if not (text := printable(value).strip()):
        raise BadField("empty")
    if len(text) > longest:
        raise BadField("too_long", length=len(text), most=longest)
    return text


def _line(value: object, longest: int) -> str:
    return " ".join(_text(value, longest).split())


def _name(value: object) -> str:
    return _line(str(value) if type(value) is int else value, MAX_NAME)


def _texts(value: object, most: int, longest: int) -> tuple[str, ...]:
    """Reads one text, a list of them, or a word for none."""
    if not isinstance(value, list):
        value = [] if name_key(str(value)) in _NO else [value]
    if len(value) > most:
        raise BadField("too_many", limit=most)
    return tuple(_text(item, longest) for item in value)


def _whole(value: object, least: int, most: int) -> int:
    digits = name_key(str(value)).removesuffix(".0")
    if not digits.removeprefix("-").isdecimal():
        raise BadField("needs_whole")
    if digits.startswith("-") or int(digits[:9]) < least:
        raise BadField("too_small", limit=least)
    if len(digits) > 9 or int(digits) > most:
        raise BadField("too_large", limit=most)
    return int(digits)


def _switch(value: object) -> bool:
    if (word := name_key(str(value))) not in _YES + _NO:
        raise BadField("needs_switch")
    return word in _YES


def _language(value: object) -> Language:
    if language := _LANGUAGES.get(name_key(str(value))):
        return language
    raise BadField("needs_choice", limit="en / ja")


def _model(value: object) -> str:
    try:
        return str(parse_model_name(_text(value, _LONGEST_ADDRESS)))
    except ValueError:
        raise BadField("bad_model") from None


Readers = dict[str, Callable[[object], object]]
FACTORS: Readers = {
    "topic": partial(_line, longest=MAX_TOPIC),
    "reference": partial(_texts, most=MAX_REFERENCES, longest=_LONGEST_ADDRESS),
    "comments": partial(_texts, most=MAX_COMMENTS, longest=MAX_CONTRIBUTION),
    "comments_after": partial(_whole, least=0, most=MAX_ROUNDS),
    "thinking": _switch,
    "rounds": partial(_whole, least=1, most=MAX_ROUNDS),
    "preset": partial(_line, longest=MAX_NAME),
    "model": _model,
    "search": _switch,
}
_EXPERIMENT_FIELDS: Readers = {
    "title": partial(_line, longest=MAX_TITLE),
    "language": _language,
    "repeats": partial(_whole, least=1, most=MAX_REPEATS),
    "judge": _model,
}
_CONDITION_FIELDS: Readers = {"name": _name}


def read_design(path: Path, locale: Language = "en") -> Design:
    """Reads an experiment's file. Raises `SetupError` for a mistake in it."""
    if not path.is_file():
        raise SetupError("experiment.no_file", path=str(path))
    try:
        return _File(path, path.parent).design(locale)
    except SetupError as error:
        if error.key == "personas.file_too_large":
            raise SetupError("experiment.file_too_large", **error.values) from None
        raise


def language_of_file(path: Path) -> Language | None:
    """The language for messages about the file, which is guessed if the file has a mistake."""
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
        shared = self._fields(table, FACTORS | _EXPERIMENT_FIELDS, ())
        whole = {name: shared.pop(name) for name in _EXPERIMENT_FIELDS if name in shared}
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
            fields = {**shared, **self._fields(entry, _CONDITION_FIELDS | FACTORS, where)}
            if missing := next((name for name in ("name", "topic") if name not in fields), None):
                raise self.error_at(where, "missing", field=missing)
            if name_key(fields["name"]) in conditions:
                raise self.error_at((*where, "name"), "id_taken", field="name")
            conditions[name_key(fields["name"])] = Condition(**fields)
        return tuple(conditions.values())

    def _fields(self, table: Mapping[str, object], readers: Readers, within: Where) -> dict[str, Any]:
        names, fields = {_stem(name): name for name in readers}, {}
        for key, value in table.items():
            where = (*within, key)
            if (name := names.get(_stem(key))) is None:
                if within and _stem(key) in map(_stem, _EXPERIMENT_FIELDS):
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
    """A field's name without its case or plural ending."""
    return re.sub("[- ]", "_", name_key(key)).removesuffix("s")
