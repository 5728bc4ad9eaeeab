"""Turns a SmolLM2 or SmolLM3 checkpoint (safetensors) into a quantised GGUF file, with numpy alone."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Packing
from numpy.typing import NDArray

from bot.adapters.models.access import Progress

DESCRIPTIONS = ("config.json", "tokenizer.json", "tokenizer_config.json")
TEMPLATE = "chat_template.jinja"
"""Newer checkpoints keep their chat template in this file."""
WEIGHTS = "model*.safetensors"
# llama.cpp's name for the tokenizer, by the model's type and the steps of its pre-tokenizer.
_TOKENIZERS = {("llama", "Digits", "ByteLevel"): "smollm", ("smollm3", "Split", "ByteLevel"): "smaug-bpe"}
# Smaller models lose too much at four bits, and are quick enough at eight.
_FOUR_BITS_FROM_PARAMETERS = 1_000_000_000


@dataclass(frozen=True)
class _Tensor:
    name: str
    shape: list[int]
    dtype: str
    file: Path
    start: int
    size: int


def is_convertible(folder: Path) -> bool:
    """Whether it is SmolLM. Other Llama models would talk nonsense with these tokenizer settings."""
    config, tokenizer, chat = (_read_json(folder / name) for name in DESCRIPTIONS)
    return (
        _family(config, tokenizer) in _TOKENIZERS
        and "rope_theta" in config
        and not config.get("rope_scaling")
        and isinstance(_chat_template(folder, chat), str)
    )


def convert(folder: Path, target: Path, name: str, on_progress: Progress) -> None:
    config, tokenizer, chat = (_read_json(folder / file) for file in DESCRIPTIONS)
    writer = gguf.GGUFWriter(target, config["model_type"])
    try:
        writer.add_name(name)
        _describe_network(writer, config)
        _describe_tokenizer(writer, config, tokenizer)
        writer.add_chat_template(_chat_template(folder, chat))
        _write_tensors(writer, list(_tensors(folder)), config, on_progress)
    finally:
        writer.close()


def _family(config: dict[str, Any], tokenizer: dict[str, Any]) -> tuple[Any, ...]:
    steps = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    return config.get("model_type"), *(step["type"] for step in steps)


def _chat_template(folder: Path, chat: dict[str, Any]) -> Any:
    file = folder / TEMPLATE
    return file.read_text("utf-8") if file.exists() else chat.get("chat_template")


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


def _describe_tokenizer(writer: gguf.GGUFWriter, config: dict[str, Any], tokenizer: dict[str, Any]) -> None:
    added = tokenizer["added_tokens"]
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    by_id |= {token["id"]: token["content"] for token in added}
    # Typed NORMAL, <think> is never matched in a prompt, and the model then thinks without end.
    types = {t["id"]: gguf.TokenType.CONTROL if t["special"] else gguf.TokenType.USER_DEFINED for t in added}
    numbers = range(config["vocab_size"])
    merges = tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_TOKENIZERS[_family(config, tokenizer)])
    writer.add_token_list([by_id.get(number, f"[PAD{number}]") for number in numbers])
    writer.add_token_types([types.get(number, gguf.TokenType.NORMAL) for number in numbers])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def _tensors(folder: Path) -> Iterator[_Tensor]:
    for file in sorted(folder.glob(WEIGHTS)):
        with file.open("rb") as weights:
            header = json.loads(weights.read(int.from_bytes(weights.read(8), "little")))
            data_start = weights.tell()
        header.pop("__metadata__", None)
        for name, entry in header.items():
            start, end = entry["data_offsets"]
            yield _Tensor(name, entry["shape"], entry["dtype"], file, data_start + start, end - start)


def _write_tensors(
    writer: gguf.GGUFWriter, tensors: list[_Tensor], config: dict[str, Any], on_progress: Progress
) -> None:
    """Announce every tensor and then write them one by one, so that only one is ever in memory."""
    parameters = sum(math.prod(tensor.shape) for tensor in tensors)
    # SmolLM3 names its tensors as Llama does.
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    packings = [_packing(tensor.name, tensor.shape, parameters) for tensor in tensors]
    for tensor, packing in zip(tensors, packings, strict=True):
        renamed = names.get_name(tensor.name, try_suffixes=(".weight", ".bias"))
        if renamed is None:
            raise ValueError(f"unknown tensor {tensor.name}")
        shape = gguf.quant_shape_to_byte_shape(tensor.shape, packing)
        writer.add_tensor_info(renamed, shape, np.dtype(np.uint8), math.prod(shape), packing)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()

    done = 0
    for tensor, packing in zip(tensors, packings, strict=True):
        with tensor.file.open("rb") as weights:
            weights.seek(tensor.start)
            values = _as_float32(weights.read(tensor.size), tensor.dtype).reshape(tensor.shape)
        if ".q_proj." in tensor.name:
            values = _interleave_rotary_halves(values, config["num_attention_heads"])
        elif ".k_proj." in tensor.name:
            values = _interleave_rotary_halves(values, config["num_key_value_heads"])
        writer.write_tensor_data(gguf.quants.quantize(values, packing))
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
