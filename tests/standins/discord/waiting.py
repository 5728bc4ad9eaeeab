import asyncio
import time

DEFAULT_TIMEOUT = 10


class Signal:
    """Wakes the tests that wait on one object when that object changes."""

    def __init__(self):
        self._waiters = set()

    def notify(self):
        for waiter in self._waiters:
            waiter.set()

    async def until(self, check, timeout, explain, recheck_every=None):
        """Return the first truthy result of `check()`, or fail with the text of `explain()`."""
        __tracebackhide__ = True
        deadline = time.monotonic() + timeout
        changed = asyncio.Event()
        self._waiters.add(changed)
        try:
            while not (result := check()):
                left = deadline - time.monotonic()
                if left <= 0:
                    raise AssertionError(f"Waited {timeout} s for {explain()}")
                changed.clear()
                timer = asyncio.get_running_loop().call_later(min(left, recheck_every or left), changed.set)
                try:
                    await changed.wait()
                finally:
                    timer.cancel()
            return result
        finally:
            self._waiters.discard(changed)
