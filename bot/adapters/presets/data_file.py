"""One file of a personas folder, and errors that point at its lines."""

import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from bot.core.errors import SetupError
from bot.core.personas import BadField, name_key
from bot.core.text_files import BadToml, decode_text, parse_toml

M = TypeVar("M", bound=BaseModel)
Where = Sequence[str | int]

BUILT_IN_PATH = Path(str(files("personas")))
_MOST_BYTES = 256 * 1024
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")
_DECIMAL_COMMA = re.compile(r"(?im)^([^\S\n]*temperature\s*[=＝]\s*\d+)[,，](?=\d)")
_REASONS = {
    "missing": "missing",
    "extra_forbidden": "unknown_field",
    "string_too_short": "empty",
    "string_type": "needs_text",
    "tuple_type": "needs_list",
    "model_type": "needs_table",
    "literal_error": "needs_choice",
    "bool_type": "needs_switch",
    "bool_parsing": "needs_switch",
    "int_type": "needs_whole",
    "int_parsing": "needs_whole",
    "int_from_float": "needs_whole",
    "greater_than_equal": "too_small",
    "less_than_equal": "too_large",
    "too_short": "too_few",
    "too_long": "too_many",
}


class DataFile:
    def __init__(self, path: Path, root: Path) -> None:
        self.path, self.root = path, root
        # Members see these errors, so they say nothing of where the folder is.
        self.label = path.relative_to(root).as_posix()
        try:
            with path.open("rb") as file:
                content = file.read(_MOST_BYTES + 1)
            if len(content) > _MOST_BYTES:
                raise SetupError("personas.file_too_large", file=self.label, most=_MOST_BYTES // 1024)
            self.text = _INVISIBLE.sub("", decode_text(content))
        except OSError as error:
            raise SetupError("config.unreadable", file=self.label, cause=error.strerror or "") from None
        except ValueError:
            raise SetupError("config.not_text", file=self.label) from None
        if self.text.startswith(("{\\rtf", "PK\x03\x04")):
            raise SetupError("config.not_text", file=self.label)

    def table(self) -> dict[str, Any]:
        try:
            table = parse_toml(_DECIMAL_COMMA.sub(r"\1.", self.text))
        except BadToml as error:
            raise self.error("bad_toml", error.line or self.text.rstrip().count("\n") + 1) from None
        return {name_key(key): value for key, value in table.items()}

    def validate(self, model: type[M], fields: Mapping[str, Any], section: str = "") -> M:
        try:
            return model.model_validate(fields)
        except ValidationError as error:
            # A misspelt field is also a missing one, and the misspelling is the better clue.
            first = min(error.errors(), key=lambda item: item["type"] != "extra_forbidden")
            limits = [value for key, value in first.get("ctx", {}).items() if key != "field_type"]
            reason = _REASONS.get(first["type"], "invalid")
            limit = str(limits[0]) if limits else ""
            raise self.error_at(first["loc"], reason, section, limit=limit, cause=first["msg"]) from None

    def error(self, reason: str, line: int, /, **values: str | int | float) -> SetupError:
        return BadField(reason, **values).at(f"{self.label}:{line}")

    def error_at(
        self, where: Where, reason: str, section: str = "", /, **values: str | int | float
    ) -> SetupError:
        """An error at the line of the field that `where` leads to, which may be in table `section`."""
        field = ".".join(str(step + 1) if isinstance(step, int) else step for step in where)
        return self.error(reason, self._line_of(where, section), **{"field": field[:60], **values})

    def _line_of(self, where: Where, section: str) -> int:
        """Finds a field's line by searching, as tomllib keeps none. A missing one gets its parent's."""
        text, at = "\n".join(map(name_key, self.text.split("\n"))), 0
        header = re.search(rf"(?m)^\[+{section}\b", text) if section else None
        if header and where and _key(where[0]).search(text, header.start()):
            at = header.start()
        for position, step in enumerate(where):
            if isinstance(step, str):
                found = _key(step).search(text, at)
            else:
                entries = re.compile(rf"(?m)^\[\[.*\b{re.escape(str(where[position - 1]))}\]\]|\{{")
                start = text.rfind("\n", 0, at) + 1
                found = next((m for n, m in enumerate(entries.finditer(text, start)) if n == step), None)
                # What follows an entry's start may belong to the next entry.
                if found and (following := entries.search(text, found.end())):
                    text = text[: following.start()]
            if found is None:
                break
            at = found.start()
        return text.count("\n", 0, at) + 1


def _key(name: str | int) -> re.Pattern[str]:
    key = re.escape(name_key(str(name)))
    return re.compile(rf"""(?m)(?:^|(?<=[{{,]) *)["']?{key}["']? *=|^\[+(?:\w+\.)?{key}\]""")
