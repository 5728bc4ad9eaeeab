"""The example experiments, which travel inside the package."""

from importlib.resources import files
from pathlib import Path

from bot.experiment.notebook import unwritable

EXAMPLES = Path(str(files(__package__) / "examples"))


def copy_examples(folder: Path) -> None:
    """A file that is there already may have been edited, and stays."""
    try:
        for source in EXAMPLES.glob("*/*"):
            if not (target := folder / source.relative_to(EXAMPLES)).exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(source.read_bytes())
    except OSError as error:
        raise unwritable(folder, error) from None
