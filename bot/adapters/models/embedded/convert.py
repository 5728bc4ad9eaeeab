"""Turns a SmolLM2 checkpoint (safetensors) into a quantised GGUF file, with numpy alone."""

import json
import math
from pathlib import Path
from typing import Any, BinaryIO

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Packing
from numpy.typing import NDArray

from bot.adapters.models.access import Progress

DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json")
WEIGHTS = "model.safetensors"
# Smaller models lose too much at four bits, and are quick enough at eight.
_FOUR_BITS_FROM_PARAMETERS = 1_000_000_000


def is_convertible(folder: Path) -> bool:
    """Other Llama models need other tokenizer and rope settings, and would talk nonsense with these."""
    config, tokenizer, chat = (_read_json(folder / name) for name in DESCRIPTIONS)
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    return (
        config.get("model_type") == "llama"
        and "rope_theta" in config
        and not config.get("rope_scaling")
        and [step["type"] for step in steps] == ["Digits", "ByteLevel"]
        and isinstance(chat.get("chat_template"), str)
    )


def convert(folder: Path, target: Path, name: str, on_progress: Progress) -> None:
    config, tokenizer, chat = (_read_json(folder / file) for file in DESCRIPTIONS)
    writer = gguf.GGUFWriter(target, "llama")
    try:
        writer.add_name(name)
        _describe_network(writer, config)
        _describe_tokenizer(writer, config, tokenizer, chat)
        with (folder / WEIGHTS).open("rb") as weights:
            _write_tensors(writer, weights, config, on_progress)
    finally:
        writer.close()


def _read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)


def _describe_tokenizer(
    writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any], chat: dict[str, Any]
) -> None:
    added = tokenizer["added_tokens"]
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    by_id |= {token["id"]: token["content"] for token in added}
    special = {token["id"] for token in added if token["special"]}
    numbers = range(config["vocab_size"])
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id.get(number, f"[PAD{number}]") for number in numbers])
    writer.add_token_types(
        [gguf.TokenType.CONTROL if n in special else gguf.TokenType.NORMAL for n in numbers]
    )
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(chat["chat_template"])


def _write_tensors(
    writer: gguf.GGUFWriter, weights: BinaryIO, config: dict[str, Any], on_progress: Progress
) -> None:
    """Announce every tensor and then write them one by one, so that only one is ever in memory."""
    tensors = json.loads(weights.read(int.from_bytes(weights.read(8), "little")))
    tensors.pop("__metadata__", None)
    data_start = weights.tell()
    parameters = sum(math.prod(tensor["shape"]) for tensor in tensors.values())
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    packings = {name: _packing(name, tensor["shape"], parameters) for name, tensor in tensors.items()}
    for name, tensor in tensors.items():
        renamed = names.get_name(name, try_suffixes=(".weight", ".bias"))
        if renamed is None:
            raise ValueError(f"unknown tensor {name}")
        shape = gguf.quant_shape_to_byte_shape(tensor["shape"], packings[name])
        writer.add_tensor_info(renamed, shape, np.dtype(np.uint8), math.prod(shape), packings[name])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()

    done = 0
    for name, tensor in tensors.items():
        start, end = tensor["data_offsets"]
        weights.seek(data_start + start)
        values = _as_float32(weights.read(end - start), tensor["dtype"]).reshape(tensor["shape"])
        if ".q_proj." in name:
            values = _interleave_rotary_halves(values, config["num_attention_heads"])
        elif ".k_proj." in name:
            values = _interleave_rotary_halves(values, config["num_key_value_heads"])
        writer.write_tensor_data(gguf.quants.quantize(values, packings[name]))
        done += values.size
        on_progress("convert", done, parameters)


def _packing(name: str, shape: list[int], parameters: int) -> Packing:
    if len(shape) == 1:
        return Packing.F32
    if parameters < _FOUR_BITS_FROM_PARAMETERS or "embed_tokens" in name or "lm_head" in name:
        return Packing.Q8_0
    return Packing.Q4_0


def _as_float32(raw: bytes, dtype: str) -> NDArray[np.float32]:
    if dtype == "BF16":
        # numpy has no bfloat16, which is the upper half of a float32.
        widened = np.frombuffer(raw, "<u2").astype(np.uint32)
        widened <<= 16
        return widened.view(np.float32)
    return np.frombuffer(raw, {"F16": "<f2", "F32": "<f4"}[dtype]).astype(np.float32)


def _interleave_rotary_halves(rows: NDArray[np.float32], heads: int) -> NDArray[np.float32]:
    """Hugging Face pairs a head's row i with row i + half; llama.cpp pairs neighbours."""
    halves = rows.reshape(heads, 2, rows.shape[0] // heads // 2, *rows.shape[1:])
    return halves.swapaxes(1, 2).reshape(rows.shape)
