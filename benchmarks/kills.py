"""Kills `moothall run` at seeded random moments, and checks that nothing is lost or doubled.

python -m benchmarks.kills [--kills 1000] [--seed 1] [--at-once 2]
"""

import argparse
import asyncio
import json
import sys
import tempfile
import traceback
from collections import Counter
from pathlib import Path

from tests.standins.kills import survive_kills

# Each batch has a database and a server of its own, since every start reads all the open threads.
BATCH = 25


async def measure(kills, seed, at_once):
    counts, places = Counter(), asyncio.Semaphore(at_once)

    async def batch(number, size):
        async with places:
            with tempfile.TemporaryDirectory(prefix="moothall-kills-") as folder:
                try:
                    counts.update(await survive_kills(Path(folder), size, seed + number))
                except (AssertionError, TimeoutError):
                    counts["failed batches"] += 1
                    sys.stderr.write(f"Seed {seed + number} failed:\n{traceback.format_exc()}")
            sys.stderr.write(f"{counts['kills']} kills audited\n")

    await asyncio.gather(*(batch(n // BATCH, min(BATCH, kills - n)) for n in range(0, kills, BATCH)))
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--at-once", type=int, default=2)
    counts = asyncio.run(measure(**vars(parser.parse_args())))
    sys.stdout.write(json.dumps(counts, indent=2, sort_keys=True) + "\n")
    # A kind that was never acknowledged was never really looked for.
    unproven = [kind for kind, count in counts.items() if kind.startswith("acknowledged") and not count]
    sys.exit(f"Never seen: {unproven}" if unproven else bool(counts["failed batches"]))


if __name__ == "__main__":
    main()
