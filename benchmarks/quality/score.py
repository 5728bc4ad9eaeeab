"""Scores saved debates: python -m benchmarks.quality.score DATA OUT [--motions N...]

It needs torch and transformers, and not Moothall. Every label is written to OUT/labels.csv.
"""

import csv
from collections import Counter
from statistics import median

from benchmarks.quality import controls, measures, transcripts
from benchmarks.quality.cases import load_case
from benchmarks.quality.labellers import Labellers
from benchmarks.quality.options import build_parser


def label_all(options, labellers):
    debates = {
        number: transcripts.load(transcripts.path_of(options.out, number)) for number in options.motions
    }
    labels = [
        (number, *row)
        for number, turns in debates.items()
        for row in measures.label(load_case(options.data, number), turns, labellers)
    ]
    with (options.out / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("motion", "measure", "text", "label"), *labels])
    counts = Counter((row, value) for _, row, _, value in labels)
    for row, words in measures.ROWS.items():
        print(f"| {words} | {_share(counts[row, True], counts[row, False])} |")
    seconds = median(turn.seconds for turns in debates.values() for turn in turns)
    print(f"| Seconds for a turn, median | {seconds:.0f} |")


def _share(yes, no):
    return f"{yes} of {yes + no} ({yes / (yes + no):.1%})"


def main():
    parser = build_parser(__doc__)
    options = parser.parse_args()
    for path in (transcripts.path_of(options.out, number) for number in options.motions):
        if not path.exists():
            parser.error(f"{path} is missing. Run benchmarks.quality.generate first.")
    labellers = Labellers(options.out / "entailment.jsonl")
    label_all(options, labellers)
    results = Counter((row, expected, found) for row, _, expected, found in controls.check(labellers))
    for row, expected in dict.fromkeys(key[:2] for key in results):
        right = _share(results[row, expected, expected], results[row, expected, not expected])
        print(f"Controls for {row} whose answer is {'yes' if expected else 'no'}: {right} right")


if __name__ == "__main__":
    main()
