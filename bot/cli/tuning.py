"""Interpreter settings for a process that serves hundreds of discussions at once."""

import gc


def tune_for_serving() -> None:
    """Call it once the libraries are loaded."""
    # Their objects never die, and walking them would stall every debate at each full collection.
    gc.freeze()
    # At the default of 700, 500 debates meet a full collection every 13 s: 0.2 s that frees nothing.
    gc.set_threshold(10_000)
