"""Which files in a folder are personas, presets and rubrics, and in what order."""

import re
import time
from collections.abc import Sequence
from pathlib import Path
from stat import S_ISDIR

from natsort import natsorted

from bot.adapters.presets.data_file import BUILT_IN_PATH
from bot.adapters.presets.persona_file import PersonaFile, read_persona, stem_of
from bot.core.cast import MAX_SPEAKERS, Persona
from bot.core.errors import SetupError
from bot.core.language import LANGUAGES, Language
from bot.core.personas import name_key

Stamps = frozenset[tuple[str, int, int, int, int]]
# Some file systems keep times to two seconds, so a second edit within them could leave no trace.
_SETTLING_SECONDS = 2.0
_MOST_ENTRIES = 500
PERSONA_ENDINGS = (".toml", ".txt")
_TOML_ENDINGS = (".toml", ".toml.txt")
_MOST_FILES = 500
# Hidden files, editors' locks and backups, and what usually lies beside a project's files.
_STRAY = re.compile(
    r"[.~#].*|.*(~|\.(bak|old|orig|swp|tmp|py)|\.(bak|old|orig)\.\w+)"
    r"|(read[ _-]?me|licen[cs]e|copying|changelog)([ ._-].*)?"
    r"|(requirements|notes?|todo|メモ|はじめに|お読みください)\.txt"
    r"|(moothall|pyproject)\.toml|thumbs\.db|desktop\.ini"
)


def file_stamps(folder: Path) -> Stamps | None:
    """The sizes and times of a folder's files, or None if they cannot cheaply show a change."""
    settled = time.time() - _SETTLING_SECONDS
    stamps, paths = [], [folder]
    try:
        for path in paths:
            status = path.stat()
            if max(status.st_mtime, status.st_ctime) > settled or len(paths) > _MOST_ENTRIES:
                return None
            stamps.append((str(path), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
            if S_ISDIR(status.st_mode):
                paths += (child for child in path.iterdir() if child.name != ".git")
    except OSError:
        return None
    return frozenset(stamps)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def require(self) -> None:
        if not self.path.is_dir():
            raise SetupError("personas.no_folder", folder=self.path.name)

    def files(self, part: str = "") -> list[Path]:
        """Lists the files, without stray ones. `2` comes before `10`, whatever the case or width."""
        try:
            found = [
                path for path in (self.path / part).iterdir() if not _STRAY.fullmatch(name_key(path.name))
            ]
            if len(found) > _MOST_FILES:
                raise SetupError("personas.too_many_files", folder=part or self.path.name, most=_MOST_FILES)
            return _in_order([path for path in found if path.is_file()])
        except (FileNotFoundError, NotADirectoryError):
            return []
        except OSError as error:
            label = part or self.path.name
            raise SetupError("config.unreadable", file=label, cause=error.strerror or "") from None

    def tables(self, part: str) -> dict[str, Path]:
        """The presets or the rubrics, by name."""
        return {
            name_of(path): path for path in self.files(part) if name_key(path.name).endswith(_TOML_ENDINGS)
        }

    def persona_paths(self, language: Language) -> list[Path]:
        """Lists one file for each persona: that in the language if any, and next the shared one."""
        chosen: list[Path] = []
        for part in dict.fromkeys((language, "", *LANGUAGES)):
            taken = set(map(name_of, chosen))
            paths = (path for path in self.files(part) if name_key(path.suffix) in PERSONA_ENDINGS)
            chosen += [path for path in paths if name_of(path) not in taken]
        return _in_order(chosen)

    def persona(self, name: str, language: Language) -> PersonaFile | None:
        paths = (p for p in self.persona_paths(language) if name_key(name) in (name_of(p), name_key(p.name)))
        found = [read_persona(path, self.path) for path in paths]
        check_distinct(found)
        return found[0] if found else None

    def open_cast(self, language: Language) -> list[Persona]:
        self.require()
        return open_cast_of([read_persona(path, self.path) for path in self.persona_paths(language)])


BUILT_IN = Folder(BUILT_IN_PATH)


def name_of(path: Path) -> str:
    return name_key(stem_of(path))


def open_cast_of(files: Sequence[PersonaFile]) -> list[Persona]:
    speakers = [file for file in files if file.in_open_cast]
    check_distinct(speakers)
    if len(speakers) > MAX_SPEAKERS:
        raise SetupError("personas.too_many_speakers", count=len(speakers), most=MAX_SPEAKERS)
    return [file.persona for file in speakers]


def check_distinct(files: Sequence[PersonaFile]) -> None:
    seen: dict[tuple[str, str], PersonaFile] = {}
    for file in files:
        for key, value in (
            ("personas.same_file", file.persona.id),
            ("personas.same_name", file.persona.name),
        ):
            if (first := seen.setdefault((key, name_key(value)), file)) is not file:
                raise SetupError(key, first=first.label, second=file.label, name=file.persona.name)


def _in_order(paths: list[Path]) -> list[Path]:
    return natsorted(sorted(paths), key=name_of)
