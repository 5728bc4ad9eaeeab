"""The child process. It reads its job on standard input and reports in JSON Lines on standard output."""

import json
import os
import secrets
import sys
import threading
from pathlib import Path
from typing import Any

from bot.adapters.models.embedded.source import ModelSource, PreparationError


def main() -> None:
    job = json.loads(sys.stdin.readline())
    # llama.cpp writes to the descriptor itself, so the reports need one of their own.
    reports = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    parent_watcher = threading.Thread(target=_exit_with_parent, daemon=True)
    parent_watcher.start()

    def report(**fields: object) -> None:
        reports.write(json.dumps(fields) + "\n")

    def on_progress(stage: str, done: int, total: int) -> None:
        report(progress=[stage, done, total])

    source = ModelSource("", Path(job["path"]), job["repository"], job["file"])
    key = secrets.token_urlsafe()
    try:
        if source.repository and not source.path.exists():
            from bot.adapters.models.embedded.hub import fetch

            fetch(source, on_progress)
        on_progress("load", 0, 1)
        server = _serve(source.path, job["context_tokens"], job["cache_mib"], key)
    except PreparationError as error:
        report(failure=error.reason, detail=error.detail)
    except ImportError as error:
        report(failure="no_library", detail=str(error)[:200])
    except Exception as error:
        report(failure="load_failed", detail=f"{type(error).__name__}: {error}"[:200])
    else:
        on_progress("load", 1, 1)
        report(address=server.listening_address, key=key)
    parent_watcher.join()


def _exit_with_parent() -> None:
    """Exits when standard input closes, as it does even if the parent is killed."""
    while os.read(0, 1):
        pass
    os._exit(0)


def _serve(path: Path, context_tokens: int, cache_mib: int, key: str) -> Any:
    # OpenMP's threads spin while they wait, which is several times slower when the cores are shared.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.n_ctx = context_tokens
    params.n_parallel = 1
    # A cancelled call is noticed between batches of its prompt.
    params.n_batch = params.n_ubatch = 128
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _thread_count()
    params.cache_ram_mib = cache_mib
    params.warmup = False
    params.verbosity = 0
    # The listener allows any origin, so without a key a web page could use it.
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [key]
    params.ui = False
    params.endpoint_slots = False
    return xllamacpp.Server(params)


def _thread_count() -> int:
    """How many threads to use. Memory is the limit, so hyper-threads and many cores only slow it."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, max(4, cores // 2), 16)


if __name__ == "__main__":
    main()
