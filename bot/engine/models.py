"""The models in use, each behind one caller that every discussion shares."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache

from bot.engine.caller import Caller


class Models:
    def __init__(
        self,
        open_caller: Callable[[str], Caller],
        default: str,
        judge: str,
        identify: Callable[[str], Hashable] = str,
        for_members: Sequence[str] = (),
    ) -> None:
        """`identify` gives equal values for the names of one model."""
        self._open_caller = open_caller
        self._default = default
        self._judge = judge
        self._identify = cache(identify)
        self._for_members = for_members
        self._callers: dict[Hashable, Caller] = {}

    def caller(self, name: str = "") -> Caller:
        """Raises `SetupError` when a setting that the model needs is missing."""
        name = name or self._default
        if (model := self._identify(name)) not in self._callers:
            self._callers[model] = self._open_caller(name)
        return self._callers[model]

    def offered(self) -> dict[str, str]:
        """The models that members may choose, with the label that they see. The first, "", is the default."""
        default = self.caller()
        others = (name for name in self._for_members if self.caller(name) is not default)
        return {name: self.caller(name).info.name for name in ("", *others)}

    def judge(self, name: str = "") -> Caller:
        return self.caller(name or self._judge)
