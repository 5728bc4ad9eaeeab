"""A preset is parsed once, and again as soon as anything in the folder changes."""

import os

import pytest

from bot.adapters.presets import PresetFiles
from bot.adapters.presets import folder as stamps
from bot.core.cast import Persona


@pytest.fixture
async def settled(folder, monkeypatch):
    monkeypatch.setattr(stamps, "_SETTLING_SECONDS", -1)
    folder.persona("en/ada.toml", "Ada")
    folder.persona("en/bob.toml", "Bob")
    for path in (folder.path / "en", *folder.path.glob("en/*")):
        os.utime(path, (0, 0))
    assert await folder.files.preset("roundtable", "en") is await folder.files.preset("roundtable", "en")
    return folder


async def test_a_built_in_preset_is_kept_for_each_language():
    files = PresetFiles()
    english, japanese = await files.preset("panel", "en"), await files.preset("panel", "ja")
    assert await files.preset("Panel", "en") is english != japanese


@pytest.mark.parametrize(
    ("change", "names"),
    [
        (lambda folder: folder.persona("en/ada.toml", "Ava"), ["Ava", "Bob"]),
        (lambda folder: folder.persona("cy.toml", "Cy"), ["Ada", "Bob", "Cy"]),
        (lambda folder: (folder.path / "en/ada.toml").rename(folder.path / "en/z.toml"), ["Bob", "Ada"]),
        (lambda folder: (folder.path / "en/ada.toml").unlink(), ["Bob"]),
    ],
    ids=["edited", "added", "renamed", "removed"],
)
async def test_a_change_applies_at_once(settled, change, names):
    change(settled)
    assert await settled.names() == names


async def test_a_servers_cast_reaches_no_other_server(settled):
    async def cast():
        return [Persona(**(await settled.speakers())[0].model_dump() | {"id": "guest", "name": "Guest"})]

    assert [each.name for each in (await settled.files.preset("roundtable", "en", cast)).speakers] == [
        "Guest"
    ]
    assert await settled.names() == ["Ada", "Bob"]


async def test_a_file_just_saved_is_not_trusted_to_its_times(folder):
    folder.persona("ada.toml", "Ada")
    assert stamps.file_stamps(folder.path) is None
