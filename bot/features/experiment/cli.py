"""`moothall experiment`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from bot.cli.options import ModelOption


def experiment(
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="The conditions, in TOML.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="For the report, the CSV and the transcripts.")
    ] = None,
    estimate: Annotated[
        bool, typer.Option("--estimate", help="Only show the calls, cost and time that it would take.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask before spending.")] = False,
    examples: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Copy the example files here, instead of running one.")
    ] = None,
    model: ModelOption = None,
) -> None:
    """Compare debates under different conditions.

    If it is interrupted, the same command goes on where it left off.
    """
    from bot.cli.launch import launch
    from bot.features.experiment.design import language_of_file
    from bot.features.experiment.terminal import copy_examples, run_experiment

    if examples and not file:
        return launch(partial(copy_examples, folder=examples))
    if examples or not file:
        raise typer.BadParameter("give either FILE, or --examples DIR for some to start from.")
    if not (out or estimate):
        raise typer.BadParameter("give --out DIR, or --estimate.")
    work = partial(run_experiment, file=file, out=out, only_estimate=estimate, asks=not yes)
    return launch(work, model=model, language=language_of_file(file))


COMMANDS = (experiment,)
