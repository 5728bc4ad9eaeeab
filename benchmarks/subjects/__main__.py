"""Counts the queries that require their topic's subject: python -m benchmarks.subjects DATA_FOLDER

`motions.txt` labels the lines of the data folder's `debates/motions.txt`, and `fresh.tsv` has topics with
their labels. All labels are model-labelled. Nothing is sent anywhere.
"""

import argparse
from pathlib import Path

from bot.adapters.search.text import query_words
from bot.core.search import Query
from bot.evidence.keywords import topic_query

HERE = Path(__file__).parent


def lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").splitlines()


def keeps(query: Query, label: str) -> bool:
    required = " ".join(query_words(query).required).casefold()
    return all(word in required for word in label.casefold().split())


def report(name: str, labelled: list[tuple[str, str]]) -> None:
    rows = [(topic_query(topic, "benefits success"), label) for topic, label in labelled]
    kept = sum(keeps(query, label) for query, label in rows)
    first = sum(keeps(Query(query.text), label) for query, label in rows)
    print(f"{name}: {kept} of {len(rows)}; by the first two keywords, {first}")
    for query, label in rows:
        if not keeps(query, label):
            print(f"  {label}: requires {' '.join(query.subject)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    motions = lines(parser.parse_args().data / "debates" / "motions.txt")
    report("Motions", list(zip(motions, lines(HERE / "motions.txt"), strict=True)))
    fresh = [(topic, label) for topic, label in (line.split("\t") for line in lines(HERE / "fresh.tsv"))]
    report("Fresh, English", [row for row in fresh if row[0].isascii()])
    report("Fresh, Japanese", [row for row in fresh if not row[0].isascii()])


if __name__ == "__main__":
    main()
