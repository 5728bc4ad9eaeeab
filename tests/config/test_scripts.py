"""The set-up scripts, in a copy whose `.venv` holds stand-ins that record how they were called."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-ins are shell scripts")


class Checkout:
    def __init__(self, folder):
        self.folder = folder
        shutil.copytree(ROOT / "scripts", folder / "scripts")
        (folder / ".venv" / "bin").mkdir(parents=True)
        for name in ("pyproject.toml", "constraints.txt"):
            (folder / name).touch()
        self.stand_in("python", "")
        self.stand_in("uv", 'echo "uv $*"')
        for name in ("moothall", "pytest"):
            self.stand_in(name, f'printf "%s\\n" "$(pwd -P)" {name} "$@"; exit 7')

    def stand_in(self, name, body):
        path = self.folder / ".venv" / "bin" / name
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)

    def run(self, script, *arguments):
        command = [sys.executable, self.folder / "scripts" / script, *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    def installs(self, script):
        return "uv pip install" in self.run(script).stderr


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path.resolve() / "my checkout")


def test_start_hands_over_arguments_output_and_status(checkout):
    result = checkout.run("start", "debate", "two words")
    assert result.stdout.splitlines() == [str(checkout.folder), "moothall", "debate", "two words"]
    assert result.returncode == 7
    assert checkout.run("start").stdout.splitlines()[1:] == ["moothall", "start"]


def test_it_installs_only_when_something_is_missing_or_changed(checkout):
    scripts = ("start", "start", "test", "test", "start")
    assert [checkout.installs(script) for script in scripts] == [True, False, True, False, False]
    (checkout.folder / "constraints.txt").write_text("rich==1")
    assert checkout.installs("start")


def test_a_failed_installation_stops_and_is_tried_again(checkout):
    checkout.stand_in("uv", 'echo "uv $*"; exit 1')
    result = checkout.run("start")
    assert (result.returncode, result.stdout) == (1, "")
    assert "The installation failed" in result.stderr
    assert checkout.installs("start")


def test_start_goes_on_where_the_embedded_model_has_no_wheel(checkout):
    checkout.stand_in("uv", 'case "$*" in *"[local"*) exit 1;; esac')
    result = checkout.run("start")
    assert "GEMINI_API_KEY" in result.stderr
    assert result.returncode == 7


def test_start_keeps_the_embedded_model_where_text_recognition_has_no_wheel(checkout):
    checkout.stand_in("uv", 'case "$*" in *"ocr]"*) exit 1;; esac')
    result = checkout.run("start")
    assert "photos and scans" in result.stderr and "GEMINI_API_KEY" not in result.stderr
    assert result.returncode == 7


def test_every_dependency_is_pinned_within_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    groups = [*project["project"]["optional-dependencies"].values(), *project["dependency-groups"].values()]
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = dict(line.split()[0].split("==") for line in lines if not line.startswith("#"))
    for group in (project["project"]["dependencies"], *groups):
        for wanted in map(Requirement, group):
            pin = pins.get(canonicalize_name(wanted.name))
            assert pin and pin in wanted.specifier, f"{wanted} is not pinned: run scripts/lock"
