"""Kills `moothall run` at seeded random moments, and checks that nothing is lost or doubled.

python -m benchmarks.kills [--kills 50] [--seed 1]
"""

import argparse
import asyncio
import json
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from tests.standins.kills import survive_kills


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="moothall-kills-") as folder:
        outcome = asyncio.run(survive_kills(Path(folder), arguments.kills, arguments.seed))
    sys.stdout.write(json.dumps(asdict(outcome), indent=2) + "\n")


if __name__ == "__main__":
    main()
