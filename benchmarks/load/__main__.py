import argparse
import asyncio
import gc
import os
import platform

import psutil

from benchmarks.load import table
from benchmarks.load.ageing import measure_rounds, measure_waves
from benchmarks.load.rig import BOT, RELAY
from benchmarks.load.startup import measure_startup
from benchmarks.load.steady import MODEL_SECONDS, measure_steady

PARTS = ("steady", "study", "waves", "rounds", "startup")


async def main(debates, pace, stored, only):
    notes = []
    print(table.HEAD, flush=True)
    if "steady" in only or "study" in only:
        # Nine statements and an evaluation, so that each debate shows every kind of step once.
        bot = await measure_steady(BOT, debates, pace, window=9 * pace + MODEL_SECONDS)
        relay = await measure_steady(RELAY, debates, pace, window=2 * pace)
        _print(table.steady_rows(bot, relay))
        notes.append(
            f"{debates} debates made {bot.per_second:.1f} statements a second "
            f"(relay {relay.per_second:.1f}), with {bot.calls:.2f} model calls each. "
            f"The stand-ins used {bot.rig_load:.0%} of a core."
        )
    if "study" in only:
        many, few = [
            await measure_steady(BOT, count, pace, 9 * pace + MODEL_SECONDS, studying=True)
            for count in (debates, max(2, debates // 10))
        ]
        _print([*table.study_rows(many, bot, relay), *table.scale_rows(many, few)])
        notes.append(f"With readings: {many.calls:.2f} calls a statement, and {many.megabytes:.0f} MB.")
    if "waves" in only:
        per_wave = max(1, debates // 5)
        sizes = await measure_waves(per_wave)
        _print(table.wave_rows(sizes, per_wave))
        notes.append(f"Memory after each wave: {', '.join(f'{size:.1f}' for size in sizes)} MB.")
    if "rounds" in only:
        _print(table.round_rows(*await measure_rounds(max(1, debates // 25))))
    if "startup" in only:
        _print(table.startup_rows(*await measure_startup(stored), stored))
    notes.append(
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}, SQLite; load average {psutil.getloadavg()[1]:.1f}."
    )
    _print(["", *notes])


def _print(lines):
    print(*lines, sep="\n", flush=True)


parser = argparse.ArgumentParser(prog="python -m benchmarks.load", description="See docs/measurements.md.")
parser.add_argument("--debates", type=int, default=500)
parser.add_argument("--pace", type=float, default=15, help="seconds between one debate's statements")
parser.add_argument("--stored", type=int, default=10_000, help="finished debates, for the start-up figure")
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
# The stand-ins keep every message, and a collection's pause would be charged to the subject.
gc.disable()
asyncio.run(main(**vars(parser.parse_args())))
