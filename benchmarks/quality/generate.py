"""Holds the debates: python -m benchmarks.quality.generate DATA OUT [--arm ARM] [--motions N...]

A debate that is already in OUT is not held again.
"""

import asyncio
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.quality import baseline, product, transcripts
from benchmarks.quality.cases import ARMS, load_case
from benchmarks.quality.options import build_parser
from bot.adapters.models import ModelAccess
from bot.adapters.models.embedded.model import EmbeddedModel
from bot.app import open_parts
from bot.config.loading import load_settings
from bot.engine.caller import Account, Caller
from bot.engine.models import Models

# llama.cpp writes four replies together in less time than one after another.
_AT_ONCE = 4
_CONTEXT_TOKENS = 2048
_CALL_SECONDS = 600


async def hold(options, arm, number, model, notes):
    start, case = time.monotonic(), load_case(options.data, number)
    with tempfile.TemporaryDirectory() as home:
        # The operator's own database, cast and keys stay out of it.
        flags = {"MOOTHALL_MODEL": "local", "MOOTHALL_SEARCH": "none", "MOOTHALL_HOME": home}
        async with open_parts(load_settings(flags, environ={}, folder=Path(home))) as parts:
            caller = Caller(model, parts.store.ledger, parts.policies, parts.clock, 0, slots=1)
            if arm == "baseline":
                turns = await baseline.debate(caller, Account(), case)
            else:
                models = Models(lambda name: caller, "local", "local")
                turns = await product.debate(replace(parts, models=models), case, notes)
    path = transcripts.path_of(options.out, arm, number)
    transcripts.save(path, turns)
    print(f"{path}: {time.monotonic() - start:.0f} s", flush=True)


async def hold_all(options):
    arms = [options.arm] if options.arm else ARMS
    due = (
        (arm, number)
        for arm in arms
        for number in options.motions
        if not transcripts.path_of(options.out, arm, number).exists()
    )

    async def work(model, notes):
        for arm, number in due:
            await hold(options, arm, number, model, notes)

    access = ModelAccess(
        cache=load_settings().cache / "models", timeout=_CALL_SECONDS, context_tokens=_CONTEXT_TOKENS
    )
    model = EmbeddedModel("", access, _AT_ONCE)
    try:
        with product.recording() as notes:
            async with asyncio.TaskGroup() as group:
                for _ in range(_AT_ONCE):
                    group.create_task(work(model, notes))
    finally:
        await model.close()


def main():
    parser = build_parser(__doc__)
    asyncio.run(hold_all(parser.parse_args()))


if __name__ == "__main__":
    main()
