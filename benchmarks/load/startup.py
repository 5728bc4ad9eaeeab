"""Start-up: from launching the process to the first model call of a debate that a shutdown interrupted."""

import shutil
import sqlite3
import statistics
import time
from contextlib import closing

from benchmarks.load.rig import BOT, open_rig, until

_REPEATS = 3
# Each table's columns that hold a discussion's ID, or must differ with it.
_KEYS = {
    "discussions": ("id", "thread"),
    "events": ("discussion",),
    "receipts": ("discussion",),
    "calls": ("discussion",),
    "tallies": ("period",),
}


async def measure_startup(stored):
    """Median seconds with no finished debate, and with `stored` copies of a real three-round one."""
    async with open_rig(1) as rig:
        async with rig.running(BOT):
            await rig.finish_debate(rounds=3)
            rig.model.hold(lambda debate: True)
            interrupted = await rig.start_debate(rounds=3)
            await until(lambda: interrupted.is_held)
        seconds = {0: [], stored: []}
        for count in seconds:
            _copy_finished(shutil.copytree(rig.folder / "home", rig.folder / str(count)), count)
        for _ in range(_REPEATS):
            for count, times in seconds.items():
                interrupted.is_held, begin = False, time.monotonic()
                async with rig.running(BOT, home=str(count)):
                    await until(lambda: interrupted.is_held)
                    times.append(time.monotonic() - begin)
    return statistics.median(seconds[0]), statistics.median(seconds[stored])


def _copy_finished(home, count):
    """Replaces the finished debate by `count` copies. Through the store it would take minutes."""
    with closing(sqlite3.connect(home / "moothall.db")) as database, database:
        [(original,)] = database.execute("SELECT id FROM discussions WHERE NOT unfinished")
        database.execute("CREATE TEMP TABLE copies (number)")
        database.executemany("INSERT INTO copies VALUES (?)", ((number,) for number in range(count)))
        for table, keys in _KEYS.items():
            names = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
            names = [name for name in names if (table, name) != ("calls", "id")]
            values = ", ".join(f"{name} || number" if name in keys else name for name in names)
            database.execute(
                f"INSERT INTO {table} ({', '.join(names)}) "
                f"SELECT {values} FROM copies CROSS JOIN {table} WHERE {keys[0]} = ?",
                (original,),
            )
            database.execute(f"DELETE FROM {table} WHERE {keys[0]} = ?", (original,))
        assert database.execute("SELECT count(*) FROM discussions").fetchone() == (count + 1,)
