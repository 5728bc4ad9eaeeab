"""Interpreter settings for a process that serves hundreds of discussions at once."""

import gc
import sys


def tune_for_serving() -> None:
    """Call it once the libraries are loaded."""
    # Their objects never die, and walking them would stall every debate at each full collection.
    gc.freeze()
    # At the default of 700, 500 debates meet a full collection every 13 s: 0.2 s that frees nothing.
    gc.set_threshold(10_000)
    # SQLite's thread gives up the interpreter's lock at every call, and a busy event loop would keep it
    # for 5 ms each time.
    sys.setswitchinterval(0.0005)
