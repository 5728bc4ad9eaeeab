"""The arguments that holding and scoring the debates have in common."""

import argparse
from pathlib import Path

from benchmarks.quality.cases import HELD_OUT


def build_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--motions", type=int, nargs="+", default=HELD_OUT, help="lines of motions.txt")
    return parser
