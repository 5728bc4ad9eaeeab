"""The places where settings are written, each read into text by variable name."""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from dotenv.parser import parse_stream

from bot.config.settings import PREFIX, VARIABLES, toml_key
from bot.config.values import narrow
from bot.core.errors import SetupError
from bot.core.text_files import BadToml, decode_text, parse_toml

_BY_TOML_KEY = {toml_key(variable): variable for variable in VARIABLES}
_INVISIBLE = re.compile("[\u200b-\u200f\u2060\ufeff]")
_QUOTED = re.compile("[\"'“”„‘’＂「](.*)[\"'“”‘’＂」]")
_ASSIGNMENT = re.compile(r"(?i)\s*(?:export\s+|set\s+|\$env:)?([\w＿]+)\s*[=＝](.*)")


@dataclass(frozen=True)
class SettingEntry:
    name: str
    """As it is spelt in its source."""
    source: str
    text: str = field(repr=False)


@dataclass
class Layer:
    """The settings found in one place, such as the environment or a file."""

    entries: dict[str, SettingEntry] = field(default_factory=dict)
    warnings: list[SetupError] = field(default_factory=list)
    model_servers: object = field(default=None, repr=False)

    def add(self, variable: str, text: str, source: str, name: str = "") -> None:
        text = _INVISIBLE.sub("", text).strip()
        # `docker run --env-file` and Windows' `set` keep the quotes, and python-dotenv keeps curly ones.
        if quoted := _QUOTED.fullmatch(text):
            text = quoted[1].strip()
        # Other programs' variables are kept too, since a model server's key can be in any of them.
        if text:
            self.entries[variable] = SettingEntry(name or variable, source, text)
        is_ours = variable.startswith(PREFIX) and not variable.startswith(f"{PREFIX}TEST_")
        if is_ours and variable not in VARIABLES:
            self.warn_unknown(variable, source, _closest(variable))

    def warn_unknown(self, name: str, source: str, meant: str) -> None:
        if meant:
            self.warnings.append(SetupError("config.misspelt", name=name, source=source, meant=meant))
        else:
            self.warnings.append(SetupError("config.unknown", name=name, source=source))


def read_variables(variables: Mapping[str, str], source: str) -> Layer:
    layer = Layer()
    for name, text in variables.items():
        layer.add(name, text, source)
    return layer


def read_dotenv(path: Path) -> Layer:
    layer = Layer()
    if path.with_name(f"{path.name}.txt").is_file():
        layer.warnings.append(SetupError("config.notepad", file=path.name))
    # Line by line, so that an unclosed quote cannot swallow the settings below it.
    for number, line in enumerate(_read(path).split("\n"), 1):
        if not line.strip() or narrow(line).startswith("#"):
            continue
        assignment = _ASSIGNMENT.fullmatch(line)
        text = _dotenv_value(assignment[2]) if assignment else None
        if assignment is None or text is None:
            layer.warnings.append(SetupError("config.bad_line", file=path.name, line=number))
            continue
        name, source = narrow(assignment[1]).upper(), f"{path.name}:{number}"
        layer.add(name, text, source)
        # Other programs share this file, so a foreign name is a mistake only if it is nearly one of ours.
        is_foreign = name not in VARIABLES and not name.startswith(PREFIX)
        if is_foreign and (meant := _closest(name, cutoff=0.8)):
            layer.warn_unknown(name, source, meant)
    return layer


def read_toml(path: Path) -> Layer:
    try:
        table = parse_toml(_read(path))
    except BadToml as error:
        source = f"{path.name}:{error.line}" if error.line else path.name
        raise SetupError("config.bad_toml", source=source) from None
    layer = Layer()
    for key, value in table.items():
        if key.lower() == "model_servers":
            layer.model_servers = value
        elif variable := _BY_TOML_KEY.get(toml_key(key.upper())):
            layer.add(variable, _as_text(value), path.name, key)
        else:
            layer.warn_unknown(key, path.name, toml_key(_closest(key.upper())))
    return layer


def _read(path: Path) -> str:
    try:
        # `python -m venv .env` is a common habit, and that folder is no settings file.
        return "" if path.is_dir() else _INVISIBLE.sub("", decode_text(path.read_bytes()))
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise SetupError("config.unreadable", file=path.name, cause=error.strerror or "") from None
    except ValueError:
        raise SetupError("config.not_text", file=path.name) from None


def _dotenv_value(written: str) -> str | None:
    if written.lstrip().startswith(("'", '"')):
        # No setting needs an escape, and "C:\new" is a folder.
        written = written.replace("\\", "\\\\")
    return next(parse_stream(io.StringIO(f"NAME={written}"))).value


def _as_text(value: object, within: str = "") -> str:
    """A TOML value as it would be written in the environment, so that one parser serves both."""
    if isinstance(value, dict):
        # TOML takes the dot in an unquoted `gemini-3.5-flash` for a nested table.
        return ",".join(_as_text(inner, f"{within}.{key}" if within else key) for key, inner in value.items())
    parts = map(str, value if isinstance(value, list) else [value])
    return f"{within}={'/'.join(parts)}" if within else ",".join(parts)


def _closest(name: str, cutoff: float = 0.7) -> str:
    # Without the prefix, which would make every name look like every other.
    matches = get_close_matches(toml_key(name), _BY_TOML_KEY, n=1, cutoff=cutoff)
    return _BY_TOML_KEY[matches[0]] if matches else ""
