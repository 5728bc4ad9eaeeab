"""The models in use, each behind one caller that every discussion shares."""

from collections.abc import Callable

from bot.engine.caller import Caller


class Models:
    def __init__(self, open_caller: Callable[[str], Caller], default: str, judge: str) -> None:
        self._open_caller = open_caller
        self._default = default
        self._judge = judge
        self._callers: dict[str, Caller] = {}

    def caller(self, name: str = "") -> Caller:
        """Raises `SetupError` when a setting that the model needs is missing."""
        name = name or self._default
        if name not in self._callers:
            self._callers[name] = self._open_caller(name)
        return self._callers[name]

    def judge(self, name: str = "") -> Caller:
        return self.caller(name or self._judge)
