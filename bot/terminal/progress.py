"""Progress bars for getting the embedded model ready."""

from types import TracebackType
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn, TimeRemainingColumn

from bot.views.strings import say


class ModelProgress:
    """Call it from any thread. Bars are drawn only inside `with`; elsewhere each stage gets a line."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._console = Console(stderr=True)
        columns = TextColumn("{task.description}"), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
        self._bars = Progress(*columns, console=self._console, transient=True, redirect_stdout=False)
        self._stages: dict[str, TaskID] = {}

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._bars.start()
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        if self._bars.live.is_started:
            self._bars.stop()

    def __call__(self, stage: str, done: int, total: int) -> None:
        if stage not in self._stages:
            description = say(self._language, f"terminal.{stage}")
            self._stages[stage] = self._bars.add_task(description)
            if not self._bars.live.is_started:
                self._console.print(f"{description}…")
        self._bars.update(self._stages[stage], completed=done, total=total or None)
