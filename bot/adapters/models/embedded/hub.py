"""Brings a model from the Hugging Face hub into the cache, as one GGUF file that is whole or absent."""

import errno
import os
import re
import shutil
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub import HfApi, RepoFile, hf_hub_download
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from huggingface_hub.utils.tqdm import tqdm

from bot.adapters.models.access import Progress
from bot.adapters.models.embedded.convert import DESCRIPTIONS, TEMPLATE, WEIGHTS, convert, is_convertible
from bot.adapters.models.embedded.source import PreparationError, Source

_PREFERRED_PACKINGS = ("q4_k_m", "q4_0", "q5_k_m", "q8_0")
_NOT_A_WHOLE_MODEL = re.compile(r"mmproj|imatrix|-\d{5}-of-\d{5}")
# Eight bits and a scale for each sixteen-bit weight: the largest that a conversion gets.
_CONVERTED_SHARE = 0.55


def fetch(source: Source, on_progress: Progress) -> None:
    try:
        source.path.parent.mkdir(parents=True, exist_ok=True)
        # The system frees this lock when its holder dies, however it dies.
        with FileLock(source.path.with_suffix(".lock")):
            if not source.path.exists():
                _fetch_alone(source, on_progress)
    except OSError as error:
        reason = "disk_full" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "cache_unwritable"
        raise PreparationError(reason, error.strerror or type(error).__name__) from error


def choose_gguf(files: list[str], wanted: str) -> str | None:
    candidates = sorted(f for f in files if f.lower().endswith(".gguf") and not _NOT_A_WHOLE_MODEL.search(f))
    if wanted in candidates:
        return wanted
    for part in (wanted,) if wanted else (*_PREFERRED_PACKINGS, "gguf"):
        # At the start of a word, so that F16 does not find BF16.
        pattern = re.compile(rf"(?<![a-z\d]){re.escape(part)}", re.IGNORECASE)
        if file := next(filter(pattern.search, candidates), None):
            return file
    return None


def _fetch_alone(source: Source, on_progress: Progress) -> None:
    # Finished downloads stay here through an interruption. The hub's client cannot resume the others.
    workshop = source.path.with_suffix(".partial")
    workshop.mkdir(exist_ok=True)
    converted = workshop / "converted"
    for leftover in (*workshop.rglob("*.incomplete"), converted):
        leftover.unlink(missing_ok=True)

    sizes = _list_files(source.repository)
    weights = [file for file in sizes if fnmatch(file, WEIGHTS)]
    if ready_made := choose_gguf(list(sizes), source.file):
        _require_space(workshop, ready_made, sizes[ready_made])
        result = _download(source, ready_made, workshop, on_progress, sizes[ready_made])
    elif source.file or not (weights and set(DESCRIPTIONS) <= sizes.keys()):
        raise PreparationError("no_gguf")
    else:
        for name in sizes.keys() & {*DESCRIPTIONS, TEMPLATE}:
            _download(source, name, workshop)
        if not is_convertible(workshop):
            raise PreparationError("no_gguf")
        for file in weights:
            _require_space(workshop, file, sizes[file], extra=int(sizes[file] * _CONVERTED_SHARE))
            _download(source, file, workshop, on_progress, sizes[file])
        convert(workshop, converted, source.repository, on_progress)
        result = converted

    with result.open("r+b") as file:
        os.fsync(file.fileno())
    result.replace(source.path)
    shutil.rmtree(workshop, ignore_errors=True)


def _require_space(workshop: Path, file: str, size: int, extra: int = 0) -> None:
    needed = extra + (0 if (workshop / file).exists() else size)
    free = shutil.disk_usage(workshop).free
    if free < needed:
        raise PreparationError("disk_full", f"{free / 1e9:.1f} GB < {needed / 1e9:.1f} GB")


def _list_files(repository: str) -> dict[str, int]:
    try:
        entries = HfApi().list_repo_tree(repository, recursive=True)
        return {entry.path: entry.size for entry in entries if isinstance(entry, RepoFile)}
    except Exception as error:
        raise _explain(error) from error


def _download(
    source: Source, file: str, workshop: Path, on_progress: Progress | None = None, size: int = 0
) -> Path:
    class Meter(tqdm):
        received = 0

        def update(self, n: float | None = 1) -> None:
            self.received += int(n or 0)
            if on_progress:
                on_progress("download", min(self.received, size), size)

        # Having these two keeps the Xet downloader from counting the same bytes on a second bar.
        def update_transfer(self, n: int) -> None: ...

        def set_transfer_postfix_str(self, *args: Any, **options: Any) -> None: ...

    if on_progress:
        on_progress("download", 0, size)
    try:
        path = hf_hub_download(source.repository, file, local_dir=workshop, tqdm_class=Meter)
    except Exception as error:
        raise _explain(error) from error
    if on_progress:
        on_progress("download", size, size)
    return Path(path)


def _explain(error: Exception) -> PreparationError:
    """The client raises its own errors, its HTTP library's and Xet's. Their text can hold signed URLs."""
    if isinstance(error, RepositoryNotFoundError | HFValidationError):
        return PreparationError("not_on_hub")
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or "No space left" in str(error):
        return PreparationError("disk_full", os.strerror(errno.ENOSPC))
    status = getattr(getattr(error, "response", None), "status_code", None)
    return PreparationError("download_failed", f"HTTP {status}" if status else type(error).__name__)
