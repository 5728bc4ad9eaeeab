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
        self._stages: dict[tuple[str, int], TaskID] = {}

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._bars.start()
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        if self._bars.live.is_started:
            self._bars.stop()

    def __call__(self, stage: str, done: int, total: int) -> None:
        # With the total, since a second download follows one that the hub refused.
        if (stage, total) not in self._stages:
            size = f"{total / 1e9:.1f} GB" if total >= 1e9 else f"{total / 1e6:.0f} MB"
            description = say(self._language, f"terminal.{stage}", size=size)
            self._stages[stage, total] = self._bars.add_task(description, visible=total > 0)
            # A stage without a total is a notice, which must outlast the bars.
            if not total or not self._bars.live.is_started:
                self._console.print(f"{description}…" if total else description, soft_wrap=True)
        self._bars.update(self._stages[stage, total], completed=done, total=total)
