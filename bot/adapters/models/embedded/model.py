"""The `Model` port for a GGUF model on this machine, which runs in a child process.

A thread could not be stopped in the middle of a download, would print llama.cpp's log on our terminal,
and would take the bot with it if it crashed or ran out of memory.
"""

import asyncio
import json
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from bot.adapters.models.access import ModelAccess
from bot.adapters.models.embedded.source import SMALLER_REPOSITORY, PreparationError, locate
from bot.adapters.models.prompted_tools import call_by_prompt
from bot.adapters.models.tokens import typical_prompt_tokens
from bot.core.errors import Fault, ModelError, SetupError
from bot.core.model import ModelInfo, ModelRequest, OnReading, Reply

if TYPE_CHECKING:
    from bot.adapters.models.embedded.client import LlamaClient

_LOCAL_EXTRA = ("xllamacpp", "gguf", "huggingface_hub", "numpy")
# A token of context takes 0.2 MB of memory in the 1.7B model, and 0.07 MB in SmolLM3.
_CONTEXT_TOKENS = 4096
_SMOLLM3_CONTEXT_TOKENS = 8192
# For earlier prompts: 14,000 tokens of SmolLM3, so that a reading outlasts the calls in between.
_CACHE_MIB = 1024
_SMOLLM2_CACHE_MIB = 256
# A CPU takes minutes to read even this much.
_READING_TOKENS = 3000
_SMOLLM3_PARAMETERS = 3.1e9
_SMALL_BELOW_PARAMETERS = 3_000_000_000
# Tokens a second on two busy cores. The deadline grows by the time that a call takes at this speed.
_SLOWEST_READING = 5
_SLOWEST_WRITING = 2


class EmbeddedModel:
    def __init__(self, name: str, access: ModelAccess) -> None:
        if not all(find_spec(package) for package in _LOCAL_EXTRA):
            raise SetupError("models.no_local_extra")
        self._source = locate(name, access.cache)
        self._access = access
        self._process: Process | None = None
        self._client: LlamaClient | None = None
        self._starting = asyncio.Lock()
        self._generating = asyncio.Lock()
        self._is_short_of_memory = not name and self._source.repository == SMALLER_REPOSITORY
        file = self._source.path.name.lower()
        is_smollm2, is_smollm3 = "smollm2" in file, "smollm3" in file
        self._cache_mib = _SMOLLM2_CACHE_MIB if is_smollm2 else _CACHE_MIB
        self.info = ModelInfo(
            self._source.label,
            recipient="",
            context_tokens=access.context_tokens
            or (_SMOLLM3_CONTEXT_TOKENS if is_smollm3 else _CONTEXT_TOKENS),
            small=is_smollm2,
            slow=True,
            lean=not is_smollm2 and access.is_lean(_SMOLLM3_PARAMETERS if is_smollm3 else None),
            reading_tokens=access.reading_tokens or _READING_TOKENS,
            english_only=is_smollm2,
            weak_in_japanese=is_smollm3,
            slots=1,
        )

    async def prepare(self) -> None:
        await self._running_client()

    async def complete(
        self,
        request: ModelRequest,
        on_text: Callable[[str], None] | None = None,
        on_reading: OnReading | None = None,
    ) -> Reply:
        if request.tools:
            return await call_by_prompt(
                request, self.info.name, partial(self.complete, on_reading=on_reading)
            )
        work = typical_prompt_tokens(request) / _SLOWEST_READING + request.max_tokens / _SLOWEST_WRITING
        seconds = self._access.timeout + work
        async with self._generating:
            client = await self._running_client()
            from aiohttp import ClientError

            try:
                async with asyncio.timeout(seconds):
                    return await client.generate(request, on_text, on_reading)
            except TimeoutError:
                failure = ModelError(Fault.TIMEOUT, self.info.name, detail=f"{seconds:.0f} s")
            except ClientError:
                # The child has died. The next call starts another.
                await self.close()
                failure = ModelError(Fault.CUT, self.info.name)
        raise failure

    def price(self, input_tokens: int, output_tokens: int) -> float:
        return 0.0

    async def close(self) -> None:
        process, client = self._process, self._client
        self._process = self._client = None
        try:
            if process:
                # The child holds nothing that needs saving.
                with suppress(ProcessLookupError):
                    process.kill()
                if process.stdin:
                    process.stdin.close()
                await process.wait()
        finally:
            if client:
                await client.close()

    async def _running_client(self) -> "LlamaClient":
        async with self._starting:
            if self._client and self._process and self._process.returncode is None:
                return self._client
            await self.close()
            try:
                return await self._start()
            except BaseException as error:
                await self.close()
                if isinstance(error, PreparationError):
                    raise self._unavailable(error) from None
                raise

    async def _start(self) -> "LlamaClient":
        await asyncio.to_thread(import_module, f"{__package__}.client")
        from aiohttp import ClientError

        from bot.adapters.models.embedded.client import LlamaClient

        if self._is_short_of_memory:
            self._access.on_progress("short_of_memory", 0, 0)
        self._client = client = LlamaClient(self.info.name, *await self._start_worker())
        try:
            parameters, context_tokens = await client.read_sizes()
            await client.read_template()
        except ClientError as error:
            raise PreparationError("load_failed", type(error).__name__) from None
        is_small = parameters < _SMALL_BELOW_PARAMETERS
        self.info = replace(
            self.info,
            small=is_small,
            lean=not is_small and self._access.is_lean(parameters),
            context_tokens=min(context_tokens, self.info.context_tokens),
        )
        return client

    async def _start_worker(self) -> tuple[str, str]:
        """Starts the child, and returns its server's address and key once the model is loaded."""
        # -P keeps a `bot` in the working directory from being taken for ours. In a session of its own the
        # child does not get the terminal's Ctrl-C, which is for the parent to act on.
        self._process = process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", f"{__package__}.worker"),
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            start_new_session=True,
        )
        assert process.stdin and process.stdout
        job = {
            "path": str(self._source.path),
            "repository": self._source.repository,
            "file": self._source.file,
            "context_tokens": self.info.context_tokens,
            "cache_mib": self._cache_mib,
        }
        process.stdin.write(json.dumps(job).encode() + b"\n")
        async for line in process.stdout:
            match json.loads(line):
                case {"progress": [stage, done, total]}:
                    self._access.on_progress(stage, done, total)
                case {"failure": reason, "detail": detail}:
                    raise PreparationError(reason, detail)
                case {"address": address, "key": key}:
                    return address, key
        raise PreparationError("load_failed", f"exit status {await process.wait()}")

    def _unavailable(self, cause: PreparationError) -> ModelError:
        """An "unavailable" error, with a message that says why the model could not be prepared."""
        detail = cause.reason.replace("_", " ")
        error = ModelError(Fault.UNAVAILABLE, self.info.name, detail=detail)
        error.key = f"models.{cause.reason}"
        error.values["cause"] = cause.detail
        is_out_of_reach = cause.reason in ("download_failed", "not_on_hub")
        has_smaller = locate(SMALLER_REPOSITORY, self._access.cache).path.exists()
        if self.info.name == "local" and is_out_of_reach and has_smaller:
            error.key = "models.only_smaller"
        return error
