"""The whole way from a hub to a loaded model, with a SmolLM2 of a few thousand random weights."""

import asyncio
import json

import gguf
import numpy as np
import pytest

from bot.adapters.models import ModelAccess, open_model
from bot.adapters.models.embedded.hub import choose_gguf
from bot.core.errors import Fault, ModelError
from bot.views.strings import explain
from tests.standins.models.hub import LoopbackHub

WIDTH = 64
QUERY = "model.layers.0.self_attn.q_proj.weight"


def tiny_checkpoint():
    vocabulary = ["<|im_start|>", "<|im_end|>", *gguf.vocab.bytes_to_unicode().values(), "ab"]
    shapes = {"model.embed_tokens.weight": (len(vocabulary), WIDTH), "model.norm.weight": (WIDTH,)}
    for name in ("input_layernorm", "post_attention_layernorm"):
        shapes[f"model.layers.0.{name}.weight"] = (WIDTH,)
    for name in (*(f"self_attn.{x}" for x in "qkvo"), "mlp.gate", "mlp.up", "mlp.down"):
        shapes[f"model.layers.0.{name}_proj.weight"] = (WIDTH, WIDTH)
    header, data = {}, b""
    for name, shape in shapes.items():
        values = np.random.default_rng(0).normal(size=shape)
        if name == QUERY:
            values = np.repeat(np.arange(WIDTH), WIDTH)
        raw = (values.astype("<f4").view("<u4") >> 16).astype("<u2").tobytes()
        header[name] = {"dtype": "BF16", "shape": shape, "data_offsets": [len(data), len(data + raw)]}
        data += raw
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
    encoded = json.dumps(header).encode()
    files = {name: json.dumps(content).encode() for name, content in described.items()}
    return files | {"model.safetensors": len(encoded).to_bytes(8, "little") + encoded + data}


@pytest.fixture
async def hub(monkeypatch, tmp_path):
    async with LoopbackHub("someone/tiny") as hub:
        hub.files = tiny_checkpoint()
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hf"))
        for name in ("HF_HUB_OFFLINE", "HF_TOKEN"):
            monkeypatch.delenv(name, raising=False)
        yield hub


async def load(cache, name="someone/tiny", **access):
    model = open_model(f"local:{name}", ModelAccess(cache=cache, **access))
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
    assert (await load(tmp_path)).small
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
