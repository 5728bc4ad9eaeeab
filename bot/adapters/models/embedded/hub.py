"""Brings a model from the Hugging Face hub into the cache, as one GGUF file that is whole or absent."""

import errno
import os
import re
import shutil
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub import HfApi, RepoFile, hf_hub_download
from huggingface_hub.errors import HFValidationError, RepositoryNotFoundError
from huggingface_hub.utils.tqdm import tqdm

from bot.adapters.models.access import Progress
from bot.adapters.models.embedded.convert import DESCRIPTIONS, TEMPLATE, WEIGHTS, convert, is_convertible
from bot.adapters.models.embedded.source import DEFAULT_REPOSITORY, ModelSource, PreparationError

_READY_MADE = {DEFAULT_REPOSITORY: ("ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf")}
_PREFERRED_PACKINGS = ("q4_k_m", "q4_0", "q5_k_m", "q8_0")
_NOT_A_WHOLE_MODEL = re.compile(r"mmproj|imatrix|-\d{5}-of-\d{5}")
# Eight bits and a scale for each sixteen-bit weight: the largest that a conversion gets.
_CONVERTED_SHARE = 0.55
_CONVERTED = "converted"


class _Refused(PreparationError):
    """The hub answered, but does not serve the model."""


def fetch(source: ModelSource, on_progress: Progress) -> None:
    try:
        source.path.parent.mkdir(parents=True, exist_ok=True)
        # The system frees this lock when its holder dies, however it dies.
        with FileLock(source.path.with_suffix(".lock")):
            if not source.path.exists():
                _fetch_locked(source, on_progress)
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


def _fetch_locked(source: ModelSource, on_progress: Progress) -> None:
    # Finished downloads stay here through an interruption. The hub's client cannot resume the others.
    folder = source.path.with_suffix(".partial")
    folder.mkdir(exist_ok=True)
    for leftover in (*folder.rglob("*.incomplete"), folder / _CONVERTED):
        leftover.unlink(missing_ok=True)

    result = None
    if source.repository in _READY_MADE and not source.file:
        # Only after a refusal: a broken connection is no reason to download three times as much.
        with suppress(_Refused):
            result = _obtain(*_READY_MADE[source.repository], folder, on_progress)
    result = result or _obtain(source.repository, source.file, folder, on_progress)

    with result.open("r+b") as file:
        os.fsync(file.fileno())
    result.replace(source.path)
    shutil.rmtree(folder, ignore_errors=True)


def _obtain(repository: str, wanted: str, folder: Path, on_progress: Progress) -> Path:
    sizes = _list_files(repository)
    if gguf := choose_gguf(list(sizes), wanted):
        _download_weights(repository, {gguf: sizes[gguf]}, folder, on_progress)
        return folder / gguf
    shards = {file: size for file, size in sizes.items() if fnmatch(file, WEIGHTS)}
    if wanted or not (shards and set(DESCRIPTIONS) <= sizes.keys()):
        raise _Refused("no_gguf")
    for name in sizes.keys() & {*DESCRIPTIONS, TEMPLATE}:
        _download(repository, name, folder)
    if not is_convertible(folder):
        raise PreparationError("no_gguf")
    _download_weights(repository, shards, folder, on_progress, sum(shards.values()) * _CONVERTED_SHARE)
    convert(folder, folder / _CONVERTED, repository, on_progress)
    return folder / _CONVERTED


def _list_files(repository: str) -> dict[str, int]:
    try:
        entries = HfApi().list_repo_tree(repository, recursive=True)
        return {entry.path: entry.size for entry in entries if isinstance(entry, RepoFile)}
    except Exception as error:
        raise _preparation_error(error) from error


def _download_weights(
    repository: str, sizes: dict[str, int], folder: Path, on_progress: Progress, spare_bytes: float = 0
) -> None:
    """Downloads the missing files, counted as one for both disk space and progress."""
    missing = {file: size for file, size in sizes.items() if not (folder / file).exists()}
    needed, free = sum(missing.values()) + spare_bytes, shutil.disk_usage(folder).free
    if free < needed:
        raise PreparationError("disk_full", f"{free / 1e9:.1f} GB < {needed / 1e9:.1f} GB")
    total = sum(sizes.values())
    done = total - sum(missing.values())

    def report(received: int = 0) -> None:
        on_progress("download", min(done + received, total), total)

    report()
    for file, size in missing.items():
        _download(repository, file, folder, report)
        done += size
        report()


def _download(
    repository: str, file: str, folder: Path, report: Callable[[int], None] = lambda received: None
) -> None:
    class Meter(tqdm):
        received = 0

        def update(self, n: float | None = 1) -> None:
            self.received += int(n or 0)
            report(self.received)

        # Having these two keeps the Xet downloader from counting the same bytes on a second bar.
        def update_transfer(self, n: int) -> None: ...

        def set_transfer_postfix_str(self, *args: Any, **options: Any) -> None: ...

    try:
        hf_hub_download(repository, file, local_dir=folder, tqdm_class=Meter)
    except Exception as error:
        raise _preparation_error(error) from error


def _preparation_error(error: Exception) -> PreparationError:
    """Replaces an error of the hub's client, HTTP library or Xet, whose text can hold signed URLs."""
    if isinstance(error, RepositoryNotFoundError | HFValidationError):
        return _Refused("not_on_hub")
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or "No space left" in str(error):
        return PreparationError("disk_full", os.strerror(errno.ENOSPC))
    # A refusal to describe a file comes wrapped in an error about the local cache.
    response = getattr(error, "response", None) or getattr(error.__cause__, "response", None)
    status = getattr(response, "status_code", None)
    kind = _Refused if status in (401, 403, 404) else PreparationError
    return kind("download_failed", f"HTTP {status}" if status else type(error).__name__)
