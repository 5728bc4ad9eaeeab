"""Wires the engine and the terminal to an experiment."""

import asyncio
import os
import sys
import threading
from concurrent.futures import Future
from contextlib import AsyncExitStack
from importlib.resources import files
from pathlib import Path

from bot.cli.launch import FAILURE, Context, print_stderr
from bot.config import Settings
from bot.core.personas import name_key
from bot.features.experiment.debates import RunOutput
from bot.features.experiment.design import Design, read_design
from bot.features.experiment.progress import SavedProgress, unwritable
from bot.features.experiment.run import Experiment, Printer
from bot.startup import open_dependencies
from bot.terminal.keyboard import is_interactive
from bot.terminal.screen import ModelProgress
from bot.views.strings import say

EXAMPLES = Path(str(files(__package__) / "examples"))


def _copy_missing_examples(folder: Path) -> None:
    """Copies the examples, except over a file that is there already and may have been edited."""
    try:
        for source in EXAMPLES.glob("*/*"):
            if not (target := folder / source.relative_to(EXAMPLES)).exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(source.read_bytes())
    except OSError as error:
        raise unwritable(folder, error) from None


async def copy_examples(context: Context, folder: Path) -> None:
    await asyncio.to_thread(_copy_missing_examples, folder)
    first = folder / context.language / "reference.toml"
    print_stderr(say(context.language, "experiment.examples_copied", folder=folder, first=first))


async def run_experiment(
    context: Context, file: Path, out: Path | None, only_estimate: bool, asks: bool
) -> int:
    design = await asyncio.to_thread(read_design, file, context.language)
    saved, loading, printer = SavedProgress(out or Path()), ModelProgress(design.language), Printer()
    async with AsyncExitStack() as stack:
        if not only_estimate:
            await asyncio.to_thread(stack.enter_context, saved.locked())
        if out:
            await asyncio.to_thread(saved.load)
        output = RunOutput(
            await stack.enter_async_context(open_dependencies(_settings(context, design), loading))
        )
        stack.push_async_callback(output.service.close)
        experiment = Experiment(design, output, saved, printer)
        await experiment.plan()
        needs = await experiment.show_estimate()
        if only_estimate:
            return 0
        if needs and not needs.is_free and asks and is_interactive() and not await _agrees(design):
            print_stderr(say(design.language, "experiment.declined"))
            return FAILURE
        with loading:
            await experiment.prepare_models()
        with printer.live():
            return 0 if await experiment.run() else FAILURE


def _settings(context: Context, design: Design) -> Settings:
    """The settings with the file's models, so that a model it does not use is not needed or judging."""
    settings, models = context.settings, [condition.model for condition in design.conditions]
    chosen = settings.judge_model if "judge_model" in settings.model_fields_set else ""
    return settings.model_copy(
        update={
            "model": models[0] if all(models) else settings.model,
            "judge_model": design.judge or chosen or models[0] or settings.model,
            "member_models": (),
        }
    )


async def _agrees(design: Design) -> bool:
    print_stderr(say(design.language, "experiment.confirm"))
    answer: Future[bytes] = Future()
    answer.set_running_or_notify_cancel()

    def read() -> None:
        """Reads once only: a process still reading its terminal stops when put in the background."""
        try:
            answer.set_result(os.read(sys.stdin.fileno(), 1024))
        except OSError:
            answer.set_result(b"")

    # A daemon, because a read cannot be cancelled and must not outlast Ctrl-C.
    threading.Thread(target=read, daemon=True).start()
    return name_key((await asyncio.wrap_future(answer)).decode(errors="replace")) in ("y", "yes", "はい")
