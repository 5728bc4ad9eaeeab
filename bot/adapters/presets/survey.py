"""Reads a whole folder and gathers every problem, so that the operator can fix them in one go."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from bot.adapters.presets.avatars import IMAGE_ENDINGS
from bot.adapters.presets.folder import BUILT_IN, PERSONA_ENDINGS, Folder, seat
from bot.adapters.presets.persona_file import PersonaFile, read_persona
from bot.adapters.presets.preset_file import PresetFile, read_rubric
from bot.core.errors import SetupError
from bot.core.language import LANGUAGES, Language
from bot.core.personas import name_key


@dataclass(slots=True)
class Survey:
    personas: list[PersonaFile] = field(default_factory=list)
    presets: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    """Files that may have been meant as personas."""
    problems: list[SetupError] = field(default_factory=list)

    @contextmanager
    def noting(self) -> Iterator[None]:
        try:
            yield
        except SetupError as error:
            if all((error.key, error.values) != (known.key, known.values) for known in self.problems):
                self.problems.append(error)


def survey(folders: Sequence[Folder], language: Language) -> Survey:
    folder, found = folders[0], Survey()
    folder.require()
    for each in dict.fromkeys((language, *LANGUAGES)):
        personas = []
        for path in folder.persona_paths(each):
            with found.noting():
                personas.append(read_persona(path, folder.path))
        if each == language:
            found.personas = personas
        if folder is not BUILT_IN:
            with found.noting():
                seat(personas)
        for path in folder.tables("rubrics").values():
            with found.noting():
                read_rubric(path, folder, each)
        for name, path in folder.tables("presets").items():
            with found.noting():
                file = PresetFile(name, path, folders, each)
                file.build(seat(personas) if file.has_open_cast and folder is not BUILT_IN else ())
    found.presets = list(folder.tables("presets"))
    known = (*PERSONA_ENDINGS, *IMAGE_ENDINGS)
    found.ignored = [path.name for path in folder.files() if name_key(path.suffix) not in known]
    return found
