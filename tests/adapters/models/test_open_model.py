import subprocess
import sys
from string import Formatter

import pytest

from bot.adapters.models import ModelAccess, open_model
from bot.config import load_settings
from bot.core.errors import Fault, ModelError, SetupError
from bot.startup import open_dependencies
from bot.views.strings import catalogue, explain


@pytest.mark.parametrize(
    ("name", "access", "key"),
    [
        ("llama3:8b", {}, "no_base_url"),
        ("openai@lab:x", {"openai_base_url": "http://127.0.0.1"}, "unknown_server"),
        ("gemini:", {"gemini_key": "k"}, "bad_name"),
        ("gemini:x", {}, "no_gemini_key"),
        ("gemini:x", {"vertex": True}, "no_vertex_project"),
        ("gemini:x", {"gemini_key": "secret　key"}, "malformed_key"),
        ("openai:x", {"openai_key": "secret"}, "no_base_url"),
        ("openai:x", {"openai_base_url": "localhost:11434/secret"}, "bad_base_url"),
        ("openai:x", {"openai_base_url": "http://localhost:port"}, "bad_base_url"),
        ("local:models/missing.gguf", {}, "no_file"),
        ("local:a/../b", {}, "no_file"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, name, access, key):
    with pytest.raises(SetupError) as caught:
        open_model(name, ModelAccess(cache=tmp_path, **access))
    assert caught.value.key == f"models.{key}"
    assert "secret" not in explain("en", caught.value) + explain("ja", caught.value)


def test_the_local_extra_is_asked_for(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "xllamacpp", None)
    with pytest.raises(SetupError, match="no_local_extra"):
        open_model("local", ModelAccess(cache=tmp_path))


@pytest.mark.parametrize(
    ("name", "access", "recipient"),
    [
        ("gemini:x", {"gemini_key": "k"}, "Google Gemini"),
        ("gemini:x", {"vertex": True, "vertex_project": "p"}, "Google Vertex AI"),
        ("openai:x", {"openai_base_url": "https://me:pw@llm.example/v1"}, "llm.example"),
        ("openai:x", {"openai_base_url": "http://localhost:11434/v1"}, ""),
        ("openai:x:8b", {"openai_base_url": "http://[::1]:8000/v1"}, ""),
        ("local", {}, ""),
    ],
)
def test_members_can_be_told_who_gets_their_words(tmp_path, name, access, recipient):
    info = open_model(name, ModelAccess(cache=tmp_path, **access)).info
    assert (info.name, info.recipient) == (name, recipient)


@pytest.mark.parametrize(
    ("name", "prompts", "lean"),
    [
        ("openai:llama3.1:8b", "", True),
        ("openai:google/gemma-3-12b-it", "", True),
        ("openai:Qwen2.5-7B-Instruct-1M", "", True),
        ("openai:gemma3n:e4b", "", True),
        ("openai:gemma3:270m", "", True),
        ("openai:llama2:13b", "", False),
        ("openai:qwen3-30b-a3b", "", False),
        ("openai:mixtral:8x7b", "", False),
        ("openai:qwen-turbo-1m", "", False),
        ("openai:big-4bit", "", False),
        ("openai:llama3.1:8b", "full", False),
        ("gemini:gemini-3.5-flash", "", False),
        ("gemini:gemini-3.5-flash", "lean", True),
        ("local:HuggingFaceTB/SmolLM3-3B", "", True),
        ("local:HuggingFaceTB/SmolLM3-3B", "full", False),
        ("local:HuggingFaceTB/SmolLM2-1.7B-Instruct", "lean", False),
    ],
)
def test_which_models_get_lean_prompts(tmp_path, name, prompts, lean):
    access = ModelAccess(cache=tmp_path, gemini_key="k", openai_base_url="http://127.0.0.1", prompts=prompts)
    assert open_model(name, access).info.lean is lean


@pytest.mark.parametrize(
    ("chosen", "expected"),
    [
        ({}, [(3000, True), (30_000, False)]),
        ({"MOOTHALL_READING_TOKENS": "30000", "MOOTHALL_PROMPTS": "Lean"}, [(30_000, True)] * 2),
    ],
)
async def test_the_settings_for_reading_and_prompts_reach_every_model(tmp_path, chosen, expected):
    flags = {"MOOTHALL_HOME": str(tmp_path), "OPENAI_BASE_URL": "http://127.0.0.1"} | chosen
    async with open_dependencies(load_settings(flags)) as deps:
        infos = [deps.models.caller(name).info for name in ("local:HuggingFaceTB/SmolLM3-3B", "openai:x")]
    assert [(info.reading_tokens, info.lean) for info in infos] == expected


def test_no_secret_is_in_a_repr(tmp_path):
    access = ModelAccess(cache=tmp_path, gemini_key="pw", openai_key="pw", openai_base_url="http://a:pw@h")
    assert "pw" not in repr(access).replace(str(tmp_path), "")


def test_opening_imports_nothing_heavy():
    program = """
import sys, pathlib
from bot.adapters.models import ModelAccess, open_model
access = ModelAccess(cache=pathlib.Path(), gemini_key="k", openai_base_url="http://127.0.0.1")
for name in ("local", "gemini:x", "openai:x"):
    open_model(name, access)
print(*{"pydantic", "aiohttp", "httpx2", "numpy", "xllamacpp", "genai_prices"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""


def test_both_languages_explain_every_fault_with_the_same_values():
    def values(language):
        texts = {key: text for key, text in catalogue(language).items() if key.startswith("models.")}
        return {
            key: {name for _, name, _, _ in Formatter().parse(text) if name} for key, text in texts.items()
        }

    assert values("en") == values("ja")
    assert all("some-model" in explain("en", ModelError(fault, "some-model")) for fault in Fault)
