"""Scores saved debates: python -m benchmarks.quality.score DATA OUT [--arm ARM] [--motions N...]

It needs torch and transformers, and not Moothall. Every label is written to OUT/ARM/labels.csv.
"""

import csv
from collections import Counter

from benchmarks.quality import controls, measures, transcripts
from benchmarks.quality.cases import ARMS, load_case
from benchmarks.quality.labellers import Labellers
from benchmarks.quality.options import build_parser


def column(options, arm, labellers):
    labels = []
    for number in options.motions:
        turns = transcripts.load(transcripts.path_of(options.out, arm, number))
        labels += (
            (number, *row) for row in measures.label(load_case(options.data, number), turns, labellers)
        )
    with (options.out / arm / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("motion", "measure", "text", "label"), *labels])
    counts = Counter((row, value) for _, row, _, value in labels)
    return [_share(counts[row, True], counts[row, False]) for row in measures.ROWS]


def _share(yes, no):
    return f"{yes} of {yes + no} ({yes / (yes + no):.1%})"


def main():
    parser = build_parser(__doc__)
    options = parser.parse_args()
    arms = [options.arm] if options.arm else ARMS
    for path in (transcripts.path_of(options.out, arm, n) for arm in arms for n in options.motions):
        if not path.exists():
            parser.error(f"{path} is missing. Run benchmarks.quality.generate first.")
    labellers = Labellers(options.out / "entailment.jsonl")
    columns = [column(options, arm, labellers) for arm in arms]
    for cells in (("Measure", *arms), *zip(measures.ROWS.values(), *columns, strict=True)):
        print(f"| {' | '.join(cells)} |")
    results = Counter((row, expected, found) for row, _, expected, found in controls.check(labellers))
    for row, expected in dict.fromkeys(key[:2] for key in results):
        right = _share(results[row, expected, expected], results[row, expected, not expected])
        print(f"Controls for {row} whose answer is {'yes' if expected else 'no'}: {right} right")


if __name__ == "__main__":
    main()
