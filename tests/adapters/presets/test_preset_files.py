import re
from pathlib import Path

import pytest

from bot.adapters.presets import PresetFiles
from bot.core.cast import Persona

PAGE = (Path(__file__).parents[3] / "docs" / "personas.md").read_text(encoding="utf-8")
CRITERION = '[[criteria]]\nname = "Wit"\nlevels = ["1", "2", "3", "4", "5"]\n'
ONE = 'speakers = ["dreamer"]\n'


async def test_the_examples_on_the_page_work_together_in_both_languages(folder):
    for name, text in re.findall(r"(?s)`([\w/.-]+)`:\n\n```\w+\n(.*?)```", PAGE):
        folder.write(name, text)
    assert await folder.names() == ["Economist", "Historian"]
    assert await folder.files.names() == ["members", "oxford", "panel", "roundtable", "seminar"]
    english, japanese = [await folder.files.preset(" Seminar", language) for language in ("en", "ja")]
    assert [speaker.name for speaker in japanese.speakers] == ["Historian", "推進派", "慎重派"]
    assert (english.max_length, japanese.max_length) == (120, 400)
    assert japanese.rules == english.rules != ()
    assert japanese.rubric.criteria[0].name == "Use of the reading"


async def test_a_length_follows_the_language_that_the_preset_is_written_in(folder):
    folder.write("presets/ゼミ.toml", ONE + 'max_length = 200\nrules = ["敬語で話す。"]')
    assert [(await folder.files.preset("ゼミ", each)).max_length for each in ("ja", "en")] == [200, 60]


async def test_an_open_cast_is_the_servers_then_the_folders_then_its_own(folder):
    async def server_cast():
        return guests

    async def cast_of(name):
        return [(p.name, p.role) for p in (await folder.files.preset(name, "en", server_cast)).speakers]

    guests = []
    folder.write("presets/salon.toml", ONE + "open_cast = true")
    folder.write("presets/roundtable.toml", ONE)
    assert await cast_of("salon") == [("Dreamer", "voice")]
    folder.persona("a.toml", "Ada", 'role = "for"')
    folder.persona("b.toml", "Judge", 'role = "judge"')
    folder.persona("c.toml", "Reserve", "open_cast = false")
    assert await cast_of("salon") == [("Ada", "voice")]
    guests = [Persona(id="g", name="Guest", colour="#000000", character="Polite.")]
    assert await cast_of("salon") == [("Guest", "voice")]
    assert await cast_of("roundtable") == [("Dreamer", "voice")]


async def test_a_file_named_like_a_built_in_persona_leaves_built_in_presets_alone(folder):
    folder.persona("moderator.toml", "Mine")
    folder.persona("ja/moderator.toml", "司会者")
    folder.write("presets/own.toml", 'speakers = ["moderator"]')
    assert (await folder.names("own"), await folder.names("own", "ja")) == (["Mine"], ["司会者"])
    assert (await folder.names("panel"))[2] == "Moderator"


@pytest.mark.parametrize(
    ("preset", "rubric", "told"),
    [
        ('\nspeakers = ["../en/dreamer"]', "", "p.toml:2: there is no persona"),
        ('speakers = "dreamer"', "", "p.toml:1: speakers must be a list"),
        ("rounds = 2", "", "p.toml:1: speakers has too few"),
        ('speakers = ["dreamer", "Dreamer"]', "", "p.toml:1: “Dreamer” is in the cast twice"),
        ('speakers = ["evaluator"]', "", "p.toml:1: “Evaluator” is a judge"),
        (ONE + "rounds = 99", "", "p.toml:2: rounds must be 30 or less"),
        (ONE + "wait = true", "", "p.toml:2: wait is not a field"),
        (ONE + 'judge = "evaluator"', "", "p.toml:2: a judge needs a rubric"),
        (ONE + "[ja]\nmax_length = 50\n[en]\nmax_length = 5", "", "p.toml:5: max_length must be 20"),
        (ONE + 'focus = [\n{title = "a"},\n{title = "b", instruction = "c"}]', "", "p.toml:3: focus.1.instr"),
        (ONE + 'rubric = "nope"', "", "p.toml:2: there is no rubric"),
        (ONE + 'rubric = "r"', f"good_total = 6\n{CRITERION}", "r.toml:1: good_total must be 5 or less"),
        (ONE + 'rubric = "r"', f'good_total = 4\n{CRITERION}id = "problem"', "r.toml:5: criteria.1.id is"),
        (
            ONE + 'rubric = "r"',
            "good_total = 4\n" + CRITERION + CRITERION.replace(', "5"', ""),
            "r.toml:7: criteria.2.levels has too few entries. Give at least 5",
        ),
    ],
)
async def test_a_mistake_is_named_with_its_line(folder, preset, rubric, told):
    folder.write("presets/p.toml", preset)
    folder.write("rubrics/r.toml", rubric)
    assert told in await folder.refusal("p")


async def test_the_built_in_files_are_sound():
    found = await PresetFiles().survey("ja")
    assert (found.problems, len(found.personas)) == ([], 10)
