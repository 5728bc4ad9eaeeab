"""The whole way from a hub to a loaded model, with a SmolLM2 of a few thousand random weights."""

import asyncio
import json
import shutil
from itertools import cycle
from types import SimpleNamespace

import gguf
import numpy as np
import pytest

from bot.adapters.models import ModelAccess, open_model
from bot.adapters.models.embedded.hub import choose_gguf
from bot.adapters.models.embedded.source import DEFAULT_REPOSITORY, SMALLER_REPOSITORY
from bot.core.errors import Fault, ModelError
from bot.core.model import Guide, ModelRequest
from bot.terminal.screen import ModelProgress
from bot.views.strings import explain
from tests.standins.models.hub import LoopbackHub

WIDTH = 64
QUERY = "model.layers.0.self_attn.q_proj.weight"
SHARDS = ("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors")
READY_REPOSITORY, READY_FILE = "ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf"


def tiny_checkpoint(shards=("model.safetensors",)):
    vocabulary = ["<|im_start|>", "<|im_end|>", *gguf.vocab.bytes_to_unicode().values(), "ab"]
    shapes = {"model.embed_tokens.weight": (len(vocabulary), WIDTH), "model.norm.weight": (WIDTH,)}
    for name in ("input_layernorm", "post_attention_layernorm"):
        shapes[f"model.layers.0.{name}.weight"] = (WIDTH,)
    for name in (*(f"self_attn.{x}" for x in "qkvo"), "mlp.gate", "mlp.up", "mlp.down"):
        shapes[f"model.layers.0.{name}_proj.weight"] = (WIDTH, WIDTH)
    headers, contents = {shard: {} for shard in shards}, dict.fromkeys(shards, b"")
    for (name, shape), shard in zip(shapes.items(), cycle(shards)):
        values = np.random.default_rng(0).normal(size=shape)
        if name == QUERY:
            values = np.repeat(np.arange(WIDTH), WIDTH)
        raw = (values.astype("<f4").view("<u4") >> 16).astype("<u2").tobytes()
        start = len(contents[shard])
        headers[shard][name] = {"dtype": "BF16", "shape": shape, "data_offsets": [start, start + len(raw)]}
        contents[shard] += raw
    described = {
        "config.json": {
            "model_type": "llama",
            "vocab_size": len(vocabulary),
            "max_position_embeddings": 512,
            "hidden_size": WIDTH,
            "intermediate_size": WIDTH,
            "num_hidden_layers": 1,
            "num_attention_heads": 2,
            "num_key_value_heads": 2,
            "rope_theta": 10000,
            "rms_norm_eps": 1e-5,
            "bos_token_id": 0,
            "eos_token_id": 1,
        },
        "tokenizer.json": {
            "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
            "added_tokens": [{"id": n, "content": vocabulary[n], "special": True} for n in (0, 1)],
            "model": {"vocab": {token: n for n, token in enumerate(vocabulary)}, "merges": [["a", "b"]]},
        },
        "tokenizer_config.json": {"chat_template": "{% for m in messages %}{{ m.content }}{% endfor %}"},
    }
    files = {name: json.dumps(content).encode() for name, content in described.items()}
    for shard in shards:
        encoded = json.dumps(headers[shard]).encode()
        files[shard] = len(encoded).to_bytes(8, "little") + encoded + contents[shard]
    return files


@pytest.fixture
async def hub(monkeypatch, tmp_path):
    async with LoopbackHub("someone/tiny") as hub:
        hub.files = tiny_checkpoint()
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
        for name in ("HF_HUB_OFFLINE", "HF_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        yield hub


def set_memory(monkeypatch, machine, container=None):
    monkeypatch.setattr("proclimits.get_machine_memory_bytes", lambda: machine)
    monkeypatch.setattr(
        "proclimits.get_memory_budget", lambda: container and SimpleNamespace(limit=container)
    )


@pytest.fixture
def default_hub(hub, monkeypatch):
    set_memory(monkeypatch, 16e9)
    hub.repository, hub.files = DEFAULT_REPOSITORY, tiny_checkpoint(SHARDS)
    hub.others[READY_REPOSITORY] = {READY_FILE: b"GGUF?"}
    return hub


async def load(cache, name="someone/tiny", **access):
    model = open_model(f"local:{name}" if name else "local", ModelAccess(cache=cache, **access))
    try:
        await model.prepare()
    finally:
        await model.close()
    return model.info


async def why_not(cache, name="someone/tiny"):
    with pytest.raises(ModelError) as caught:
        await load(cache, name)
    assert caught.value.fault == Fault.UNAVAILABLE
    assert explain("en", caught.value) != explain("ja", caught.value)
    return caught.value.key


async def test_two_processes_share_one_download_and_later_ones_need_no_hub(hub, tmp_path):
    progress = []
    loading = (load(tmp_path, on_progress=lambda *step: progress.append(step)) for _ in range(2))
    info, _ = await asyncio.gather(*loading)
    assert (info.small, info.english_only, info.context_tokens) == (True, False, 512)
    assert hub.downloads.count("model.safetensors") == 1
    assert {stage for stage, done, total in progress if done == total} == {"download", "convert", "load"}
    assert not list(tmp_path.glob("*.partial"))

    hub.repository = "someone/else"
    assert await load(tmp_path) == info

    tensors = {tensor.name: tensor for tensor in gguf.GGUFReader(tmp_path / "someone--tiny.gguf").tensors}
    query = tensors["blk.0.attn_q.weight"]
    rows = gguf.quants.dequantize(query.data, query.tensor_type)[:, 0].round()
    assert [*rows[:4], *rows[32:36]] == [0, 16, 1, 17, 32, 48, 33, 49]


async def test_an_interrupted_download_ends_at_once_and_is_taken_up_again(hub, tmp_path):
    hub.stalled = {"model.safetensors"}
    loading = asyncio.create_task(load(tmp_path))
    await asyncio.wait_for(hub.stalling.wait(), 60)
    loading.cancel()
    await asyncio.wait_for(hub.abandoned.wait(), 5)
    with pytest.raises(asyncio.CancelledError):
        await loading
    assert not list(tmp_path.glob("*.gguf"))

    hub.stalled = set()
    info = await load(tmp_path, prompts="lean")
    assert info.small and not info.lean
    assert hub.downloads.count("tokenizer.json") == 1


async def test_too_little_disk_is_found_before_downloading(hub, tmp_path):
    hub.sizes["model.safetensors"] = 10**16
    assert await why_not(tmp_path) == "models.disk_full"
    assert "model.safetensors" not in hub.downloads


async def test_another_architecture_is_refused_before_downloading(hub, tmp_path):
    hub.files["config.json"] = b'{"model_type": "qwen3"}'
    assert await why_not(tmp_path) == "models.no_gguf"
    assert "model.safetensors" not in hub.downloads


async def test_an_unknown_repository(hub, tmp_path):
    assert await why_not(tmp_path, "someone/missing") == "models.not_on_hub"


async def test_the_named_gguf_is_downloaded_and_a_broken_one_explained(hub, tmp_path):
    hub.files = {"tiny-Q4_K_M.gguf": b"GGUF?", "tiny-Q8_0.gguf": b"GGUF!"}
    assert await why_not(tmp_path, "someone/tiny:q8_0") == "models.load_failed"
    assert hub.downloads == ["tiny-Q8_0.gguf"]


async def test_the_default_comes_ready_made_with_its_size_told_first(default_hub, tmp_path, capsys):
    default_hub.statuses[READY_REPOSITORY] = 403
    await load(tmp_path / "first", "")
    [converted] = (tmp_path / "first").glob("*.gguf")
    default_hub.others[READY_REPOSITORY][READY_FILE] = converted.read_bytes()
    default_hub.statuses, default_hub.downloads = {}, []
    default_hub.sizes[READY_FILE] = 1_915_000_000

    await load(tmp_path, "", on_progress=ModelProgress("en"))
    assert default_hub.downloads == [READY_FILE]
    assert (tmp_path / "HuggingFaceTB--SmolLM3-3B.gguf").read_bytes() == converted.read_bytes()
    assert capsys.readouterr().err == "Downloading the model (1.9 GB, once)…\nLoading the model…\n"


@pytest.mark.parametrize("refused", [READY_REPOSITORY, READY_FILE])
async def test_after_a_refusal_the_shards_are_one_download(default_hub, tmp_path, refused):
    default_hub.statuses[refused] = 403
    progress, size = [], sum(len(default_hub.files[shard]) for shard in SHARDS)
    await load(tmp_path, "", on_progress=lambda *step: progress.append(step))
    received = [done for stage, done, total in progress if (stage, total) == ("download", size)]
    assert received == sorted(received) and (received[0], received[-1]) == (0, size)
    assert [file.name for file in tmp_path.glob("*.gguf")] == ["HuggingFaceTB--SmolLM3-3B.gguf"]


async def test_the_disk_must_hold_all_the_shards(default_hub, tmp_path):
    default_hub.others = {}
    default_hub.sizes = dict.fromkeys(SHARDS, shutil.disk_usage(tmp_path).free // 2)
    assert await why_not(tmp_path, "") == "models.disk_full"
    assert not set(SHARDS) & set(default_hub.downloads)


async def test_with_the_hub_down_a_cached_smaller_model_is_offered(default_hub, tmp_path):
    default_hub.statuses[READY_REPOSITORY] = 502
    (stocked := tmp_path / "stocked").mkdir()
    (stocked / "HuggingFaceTB--SmolLM2-1.7B-Instruct.gguf").touch()
    # Together, since the hub's client spends 23 s on its retries.
    causes = await asyncio.gather(why_not(tmp_path, ""), why_not(stocked, ""))
    assert causes == ["models.download_failed", "models.only_smaller"]
    assert default_hub.downloads == []


@pytest.mark.parametrize(
    ("name", "machine", "container", "expected"),
    [
        ("local", 8e9, None, (False, 8192)),
        ("local", None, None, (False, 8192)),
        ("local", 4e9, None, (True, 4096)),
        ("local", 64e9, 4e9, (True, 4096)),
        (f"local:{DEFAULT_REPOSITORY}", 4e9, None, (False, 8192)),
    ],
)
def test_memory_decides_which_model_is_local(monkeypatch, tmp_path, name, machine, container, expected):
    set_memory(monkeypatch, machine, container)
    info = open_model(name, ModelAccess(cache=tmp_path)).info
    assert (info.english_only, info.context_tokens) == expected


async def test_short_memory_is_explained_and_the_smaller_model_s_file_reused(
    hub, tmp_path, monkeypatch, capsys
):
    set_memory(monkeypatch, 4e9)
    hub.repository = SMALLER_REPOSITORY
    await load(tmp_path, SMALLER_REPOSITORY, on_progress=ModelProgress("en"))
    assert "memory" not in capsys.readouterr().err
    await load(tmp_path, "", on_progress=ModelProgress("en"))
    assert "less than 6 GB of memory" in capsys.readouterr().err
    assert hub.downloads.count("model.safetensors") == 1


SWITCHED_TEMPLATE = """
{%- set system = messages[0].content -%}
{%- if "/system_override" not in system -%}Preamble. {% endif -%}
{{- system.replace("/no_think", "").replace("/think", "").replace("/system_override", "").rstrip() -}}
|{{ messages[-1].content }}|{{ "Speak" if "/no_think" in system else "Think" }}"""


@pytest.mark.parametrize(
    ("template", "prompt"),
    [
        (SWITCHED_TEMPLATE, "See a.test-thinking|-think -think>|Speak"),
        ("{% for m in messages %}{{ m.content }}|{% endfor %}", "See a.test/thinking|/think <think>|"),
    ],
    ids=["with", "without"],
)
async def test_a_template_s_switches_are_ours_alone(hub, tmp_path, template, prompt):
    hub.files["chat_template.jinja"] = template.encode()
    request = ModelRequest("See a.test/thinking", "/think <think>", 5, guide=Guide(sentences=1))
    model = open_model("local:someone/tiny", ModelAccess(cache=tmp_path))
    try:
        await model.prepare()
        _, body = await model._client._compose(request)
    finally:
        await model.close()
    assert body["prompt"] == prompt


@pytest.mark.parametrize(
    ("wanted", "chosen"),
    [
        ("", "m-Q4_K_M.gguf"),
        ("f16", "m-F16.gguf"),
        ("m-F16.gguf", "m-F16.gguf"),
        ("Q2", None),
        ("Q8_0", None),
    ],
)
def test_choosing_among_gguf_files(wanted, chosen):
    files = ["README.md", "m-BF16.gguf", "m-F16.gguf", "m-Q4_K_M.gguf", "m-Q8_0-00001-of-00002.gguf"]
    assert choose_gguf([*files, "a-mmproj-Q4_K_M.gguf"], wanted) == chosen
