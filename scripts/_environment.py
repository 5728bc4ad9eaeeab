"""Creates `.venv` and keeps it up to date, using the standard library alone.

Python 3.6 must be able to import this, so that it can look for a newer Python or ask for one.
"""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
STAMP = VENV / "moothall-installed.json"
IS_WINDOWS = os.name == "nt"

RUNTIME = ("--editable", ".[local,ocr]")
DEVELOPMENT = ("--editable", ".[local,ocr,postgres]", "--group", "dev")
_NO_MODEL = "The embedded model could not be installed here. Set GEMINI_API_KEY to use Gemini instead."
_NO_OCR = "Text recognition could not be installed here, so photos and scans cannot be read."
# Each extra has wheels for only some machines.
_FALLBACKS = ((".[local]", [_NO_OCR]), (".[ocr]", [_NO_MODEL]), (".", [_NO_MODEL, _NO_OCR]))


def tool(name: str) -> str:
    return str(VENV / "Scripts" / f"{name}.exe" if IS_WINDOWS else VENV / "bin" / name)


def tell(message: str) -> None:
    # Standard output belongs to the command that follows, which may print JSON.
    print(message, file=sys.stderr, flush=True)


def run(*command: str) -> bool:
    try:
        return subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr) == 0
    except KeyboardInterrupt:
        sys.exit(130)


def hand_over(*command: str) -> NoReturn:
    """Becomes the command, running in the checkout, where `.env` is."""
    os.chdir(ROOT)
    if IS_WINDOWS:
        # There is no real exec here. Ctrl-C reaches the child too, so wait for it to shut down.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)


def install(development: bool) -> None:
    """Does nothing if the dependencies are as they were last time."""
    pins = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
    wanted = {"folder": str(ROOT), "pins": hashlib.sha256(pins).hexdigest(), "development": development}
    stamp = _read_stamp()
    if stamp in (wanted, {**wanted, "development": True}) and Path(tool("python")).exists():
        return

    tell("Installing Moothall's dependencies into .venv. This happens once, and when they change.")
    if STAMP.exists():
        STAMP.unlink()
    # A virtual environment holds absolute paths, so it does not survive a move.
    uv = find_uv(rebuild=stamp.get("folder", str(ROOT)) != str(ROOT))
    command = (uv, "pip", "install", "--quiet", "--python", tool("python"), "--constraint", "constraints.txt")
    # Building llama.cpp takes a compiler and a quarter of an hour.
    command_with_wheels = (*command, "--only-binary", "xllamacpp", "--only-binary", "opencv-python-headless")
    if run(*command_with_wheels, *(DEVELOPMENT if development else RUNTIME)):
        STAMP.write_text(json.dumps(wanted), encoding="utf-8")
        return
    for project, losses in () if development else _FALLBACKS:
        if run(*command_with_wheels, "--editable", project):
            tell("\n".join(losses))
            return
    sys.exit("The installation failed; the cause is above. Check the network and disk space, then retry.")


def find_uv(rebuild: bool = False) -> str:
    """The path of uv, after creating `.venv` and installing uv there if need be."""
    if rebuild or not _is_suitable(tool("python")):
        _create_venv()
    if not Path(tool("uv")).exists():
        pip = (tool("python"), "-m", "pip")
        # An environment made by uv has no pip.
        has_pip = _succeeds(*pip, "--version") or _succeeds(tool("python"), "-m", "ensurepip")
        if not (has_pip and run(*pip, "install", "--quiet", "--disable-pip-version-check", "uv>=0.8")):
            sys.exit("pip could not install uv into .venv. Check the network, or delete .venv, then retry.")
    return tool("uv")


def _create_venv() -> None:
    # If `.venv` is active, its own Python is about to be deleted.
    own = getattr(sys, "_base_executable", sys.executable)
    candidates = [own, *(shutil.which(f"python3.{minor}") for minor in range(11, 20))]
    if IS_WINDOWS:
        candidates.append(shutil.which("py"))
    suitable = [python for python in candidates if python and _is_suitable(python)]
    if not suitable:
        sys.exit(
            f"Moothall needs Python 3.11 or newer, and this is {sys.version.split()[0]}. "
            "Install one from https://www.python.org/downloads/ or your package manager, then retry."
        )
    complete = [python for python in suitable if _succeeds(python, "-c", "import ensurepip, venv")]
    if not complete:
        sys.exit(
            "This Python cannot create virtual environments. "
            "On Debian or Ubuntu, run `sudo apt install python3-venv`, then retry."
        )
    if not run(complete[0], "-m", "venv", "--clear", str(VENV)):
        sys.exit(f"Could not create {VENV}. Check that you may write to that folder.")


def _is_suitable(python: str) -> bool:
    return _succeeds(python, "-c", "import sys; sys.exit(sys.version_info < (3, 11))")


def _succeeds(*command: str) -> bool:
    try:
        return subprocess.call(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) == 0
    except OSError:
        return False


def _read_stamp() -> "dict[str, object]":
    try:
        return dict(json.loads(STAMP.read_text(encoding="utf-8")))
    except (OSError, ValueError):
        return {}
