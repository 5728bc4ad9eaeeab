import re
import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from bot.adapters.presets import PresetFiles
from bot.adapters.presets.persona_file import read_persona
from bot.core.errors import SetupError
from bot.core.personas import persona_id
from bot.views.strings import explain

CHARACTER = "あなたは歴史家です。（慎重に）\n“史料”を重んじます。"
PLAIN = f"llama3:8b\n0.7\n歴史家\n{CHARACTER}\n"
TOML = f'model = "llama3:8b"\ntemperature = 0.7\nname = "歴史家"\ncharacter = """\n{CHARACTER}\n"""\n'
BASIC = 'name = "Ada"\ncharacter = "Curious."\n'
SAVED = {
    "bom": ("a.txt", PLAIN.encode("utf-8-sig")),
    "crlf": ("a.TXT", PLAIN.replace("\n", "\r\n")),
    "utf-16": ("a.txt", PLAIN.encode("utf-16")),
    "shift-jis": ("a.txt", PLAIN.encode("cp932")),
    "blank lines": ("a.txt", "\n" + PLAIN.replace("\n", " \n\u3000\n")),
    "full width": ("a.txt", PLAIN.replace("0.7", "０．７").replace("3:8b", "３：８ｂ")),
    "comma": ("a.txt.txt", PLAIN.replace("0.7", "0,7")),
    "toml": ("a.toml", TOML),
    "notepad": ("A.toml.txt", TOML.encode("utf-16")),
    "toml comma": ("a.toml", TOML.replace(" = 0.7", "\u3000＝\u3000０，７")),
    "curly": ("a.toml", TOML.replace('"', "”").replace("name", "Name")),
}


@pytest.mark.parametrize(("name", "content"), SAVED.values(), ids=SAVED)
async def test_a_persona_loads_the_same_however_it_was_saved(folder, name, content):
    folder.write(name, content)
    (found,) = await folder.speakers()
    assert (found.id, found.model, found.temperature, found.name) == ("a", "llama3:8b", 0.7, "歴史家")
    assert found.character == CHARACTER


@pytest.mark.parametrize(
    ("name", "content", "told"),
    [
        ("a.txt", "m\n\nwarm\nAda\nCurious.", "a.txt:3: the temperature"),
        ("a.txt", "m\n2.5\nAda\nCurious.", "a.txt:2: the temperature"),
        ("a.txt", "m\nnan\nAda\nCurious.", "a.txt:2: the temperature"),
        ("a.txt", "m\n1\nAda\n", "a.txt:4: a line is missing"),
        ("a.txt", "", "a.txt:1: a line is missing"),
        ("a.txt", f"m\n1\n{'n' * 71}\nCurious.", "a.txt:3: name has 71"),
        ("a.txt", f"m\n1\nAda\n{'c' * 20_001}", "a.txt:4: character has 20001"),
        ("a.txt", "http://secret@127.0.0.1/v1\n1\nAda\nCurious.", "a.txt:1: the model"),
        ("a.txt", "x" * 300_000, "a.txt is larger"),
        ("a.txt", bytes(range(256)), "a.txt is not a text file"),
        ("a.txt", "{\\rtf1\\ansi\n1\nAda\nCurious.}", "a.txt is not a text file"),
        ("a.toml", 'speakers = ["b"]', "a.toml:1: a file with speakers is not a persona"),
        ("a.toml", 'name = "Ada"', "a.toml:1: character is missing"),
        ("a.toml", 'name = "Ada"\ncharacter = Curious', "a.toml:2: this line is not valid"),
        ("a.toml", BASIC + "temprature = 1", "a.toml:3: temprature is not a field"),
        ("a.toml", BASIC + 'api_key = "secret"', "a.toml:3: a persona cannot hold api_key"),
        ("a.toml", BASIC + '\ncolor = "blue"', "a.toml:4: the colour"),
        ("a.toml", BASIC + 'role = "boss"', "a.toml:3: role must be 'for'"),
        ("a.toml", BASIC + 'model = "m"\nserver = "http://secret"', "a.toml:4: server must be"),
        ("a.toml", BASIC + 'model = "gemini:x"\nserver = "lab"', "a.toml:4: server must be"),
        ("a.toml", BASIC + 'avatar = "../a.png"', "a.toml:3: the avatar was not found"),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "bytes",
)
async def test_a_mistake_is_named_with_its_line(folder, name, content, told):
    folder.write(name, content)
    refusal = await folder.refusal()
    assert refusal.startswith(told)
    assert "secret" not in refusal
    assert await folder.names("panel") == ["Promoter", "Cautious", "Moderator"]


@pytest.mark.parametrize(
    ("fields", "model"),
    [
        ("", ""),
        ('model = "openai/gpt-oss-20b@q4"', "openai/gpt-oss-20b@q4"),
        ('model = "Gemini: flash"', "gemini:flash"),
        ('model = "qwen3:8b"\nserver = "Lab"', "openai@lab:qwen3:8b"),
        ('model = "openai@lab:hf.co/a/b:Q4"', "openai@lab:hf.co/a/b:Q4"),
    ],
)
async def test_the_model_is_one_name(folder, fields, model):
    folder.persona("a.toml", "Ada", fields)
    assert (await folder.speakers())[0].model == model


async def test_speakers_come_in_natural_order_without_stray_files(folder):
    for stem in ("10", "２", "1", "b", "C"):
        folder.persona(f"{stem}.toml", stem)
    for stray in (
        "README.txt",
        ".DS_Store",
        "._1.txt",
        "1.toml~",
        "1.bak.txt",
        "~$a.txt",
        "old/x.txt",
        "a.md",
    ):
        folder.write(stray, "Not a persona")
    assert await folder.names() == ["1", "２", "10", "b", "C"]


async def test_each_debate_reads_the_folder_again(folder):
    assert await folder.names() == ["Dreamer", "Sceptic", "Tinkerer"]
    folder.persona("a.toml", "Ada")
    (before,) = await folder.speakers()
    folder.persona("a.toml", "Grace")
    (after,) = await folder.speakers()
    assert (after.id, after.name) == (before.id, "Grace")
    assert after.colour != before.colour


async def test_copies_and_crowds_are_refused(folder):
    folder.persona("a.toml", "Ada")
    folder.persona("a - Copy.toml", "ＡＤＡ")
    assert "a.toml and a - Copy.toml both have the name" in await folder.refusal()
    (folder.path / "a - Copy.toml").unlink()
    for number in range(12):
        folder.persona(f"{number}.toml", f"P{number}")
    assert "13 speakers" in await folder.refusal()


async def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(SetupError) as caught:
        await PresetFiles(tmp_path / "gone").preset("roundtable", "en")
    assert caught.value.values == {"folder": "gone"}


@settings(derandomize=True)
@given(st.text(st.characters(), min_size=1))
def test_an_id_is_safe_and_the_same_on_every_system(name):
    assert re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", persona_id(name))
    assert persona_id(unicodedata.normalize("NFD", name)) == persona_id(name) != persona_id(name + "あ")


_VALUES = st.sampled_from(
    ['"x"', '""', "1", "true", "[1]", "{a = 1}", "2020-01-01", '"\\u0000"', '"a:"', "'"]
)
_KEYS = st.sampled_from(
    ["model", "server", "avatar", "colour", "role", "emoji", "temperature", "search_angle"]
)


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.dictionaries(_KEYS, _VALUES, max_size=2))
def test_any_file_loads_or_is_explained(folder, fields):
    folder.write("a.toml", BASIC + "\n".join(f"{key} = {value}" for key, value in fields.items()))
    try:
        assert read_persona(folder.path / "a.toml", folder.path).persona.name == "Ada"
    except SetupError as error:
        assert all(re.match(r"a\.toml:[34]: ", explain(language, error)) for language in ("en", "ja"))
