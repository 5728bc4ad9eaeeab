"""An experiment's folder, and its record of the runs so far. Each file is replaced whole or not at all."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel, Field, TypeAdapter

from bot.core.causes import Cause
from bot.core.errors import MoothallError, SetupError
from bot.core.sources import Document
from bot.core.spending import Spent
from bot.features.experiment.conditions import ConditionPlan, Fingerprint

REPORT, RESULTS, TRANSCRIPTS = "report.html", "results.csv", "transcripts"
_PROGRESS, _PAGES = "progress.json", "pages.json"
# The built-in presets, the rubric and the text that is read from a file differ between releases.
_CHANGED_BY_UPGRADE = ("preset", "judge", "reference")
_DOCUMENTS = TypeAdapter(dict[str, Document])


class Run(BaseModel):
    condition: str
    repeat: int
    discussion: str
    status: Literal["unfinished", "failed", "ended_early", "complete"] = "unfinished"
    cause: Cause | None = None
    started_at: str = ""
    motion: str = ""
    rounds_done: int = 0
    verdict: str = ""
    scores: dict[str, int] = Field(default_factory=dict)
    problem: str = ""
    judged_in_part: bool = False
    """It was too long for the judge's window, and its beginning was left out."""
    measures: dict[str, float] = Field(default_factory=dict)
    spent: Spent = Spent()
    transcript: str = ""
    """Its files' path within the folder, without the ending."""

    @property
    def finished(self) -> bool:
        return self.status in ("ended_early", "complete")


class _Progress(BaseModel):
    version: Literal[1, 2] = 2
    conditions: dict[str, Fingerprint] = Field(default_factory=dict)
    runs: list[Run] = Field(default_factory=list)


class SavedProgress:
    """The runs saved in an experiment's folder. Its methods block: call them in a thread."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.pages: dict[str, Document] = {}
        """References from the web as they were first read, since pages change."""
        self._progress = _Progress()

    @property
    def runs(self) -> list[Run]:
        return self._progress.runs

    def find(self, condition: str, repeat: int) -> Run | None:
        return next((run for run in self.runs if (run.condition, run.repeat) == (condition, repeat)), None)

    def load(self) -> None:
        path = self.folder / _PROGRESS
        try:
            if path.exists():
                self._progress = _Progress.model_validate_json(path.read_bytes())
            elif any((self.folder / name).exists() for name in (REPORT, RESULTS, TRANSCRIPTS, _PAGES)):
                raise SetupError("experiment.not_ours", folder=str(self.folder))
            if (path := self.folder / _PAGES).exists():
                self.pages = _DOCUMENTS.validate_json(path.read_bytes())
        except OSError as error:
            raise SetupError("config.unreadable", file=str(path), cause=error.strerror or "") from None
        except ValueError:
            raise SetupError("experiment.damaged", path=str(path)) from None

    @property
    def has_older_runs(self) -> bool:
        """Whether its runs were made with 0.1.0, whose prompts were different. Ask before `adopt`."""
        return self._progress.version == 1 and bool(self.runs)

    def adopt(self, plans: Sequence[ConditionPlan]) -> None:
        """Takes on the file's conditions. One may change or go only until a run of it finishes."""
        before, now = self._progress.conditions, {plan.name: plan.fingerprint() for plan in plans}
        if self.has_older_runs:
            before = {
                name: {field: digest for field, digest in old.items() if field not in _CHANGED_BY_UPGRADE}
                for name, old in before.items()
            }
        for name in dict.fromkeys(run.condition for run in self.runs if run.finished):
            if name not in now:
                raise SetupError("experiment.condition_gone", name=name, folder=str(self.folder))
            if changed := _differences(before.get(name, {}), now[name]):
                raise SetupError("experiment.changed", name=name, fields=changed, folder=str(self.folder))
        self._progress.runs = [
            run
            for run in self.runs
            if run.condition in now and not _differences(before.get(run.condition, {}), now[run.condition])
        ]
        self._progress.conditions, self._progress.version = now, 2

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps out a second process, which would pay for the same runs. A kill frees the lock."""
        lock = FileLock(self.folder / ".lock", blocking=False, thread_local=False)
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            raise MoothallError("experiment.in_use", folder=str(self.folder)) from None
        except OSError as error:
            raise unwritable(self.folder, error) from None
        try:
            yield
        finally:
            lock.release()

    def begin(self) -> None:
        self._save()
        if self.pages:
            self.write(_PAGES, _DOCUMENTS.dump_json(self.pages))

    def record(self, run: Run) -> None:
        known = self.find(run.condition, run.repeat)
        self._progress.runs = [run if old is known else old for old in self.runs] + [run] * (known is None)
        self._save()

    def write(self, name: str, content: bytes) -> None:
        path = self.folder / name
        draft = path.with_name(f".{path.name}.part")
        try:
            path.parent.mkdir(exist_ok=True)
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        except OSError as error:
            raise unwritable(path, error) from None

    def _save(self) -> None:
        self.write(_PROGRESS, self._progress.model_dump_json(indent=1).encode())


def unwritable(path: Path, error: OSError) -> MoothallError:
    return MoothallError("experiment.unwritable", path=str(path), cause=error.strerror or "")


def _differences(before: Fingerprint, now: Fingerprint) -> str:
    return ", ".join(name for name, digest in before.items() if now.get(name, digest) != digest)
