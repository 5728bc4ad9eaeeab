"""Measures text extraction and passage choice on public data: python benchmarks/references.py DATA_FOLDER"""

import argparse
import asyncio
import gzip
import json
import re
import sys
import time
import tracemalloc
import unicodedata
from collections import Counter
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import mean

from trafilatura.meta import reset_caches

from bot.adapters.references import Limits, ReferenceReader
from bot.adapters.references.child import ParseJob
from bot.adapters.references.kinds import Kind
from bot.adapters.references.worker import extract
from bot.core.errors import FetchError
from bot.core.sources import PAGE_BREAK
from bot.evidence.passages import PassageIndex, choose_passages

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.adapters.references.pdfs import make_pdf, text_page
from tests.standins.web import article

CJK = "\u3040-\u30ff\u3400-\u9fff"
TOKEN = re.compile(rf"[{CJK}]|[^\W{CJK}]+")
BUDGET_CHARS = 1000
USUAL_CHARS = 40_000


def shingles(text):
    tokens = TOKEN.findall(text)
    return Counter(tuple(tokens[start : start + 4]) for start in range(max(1, len(tokens) - 3)))


async def page_text(reader, folder):
    scores = []
    for name, expected in sorted(json.loads((folder / "expected.json").read_bytes()).items()):
        try:
            text = (await reader.read_bytes(gzip.decompress((folder / name).read_bytes()), "page.html")).text
        except FetchError:
            text = ""
        found, wanted = shingles(text), shingles(expected["text"])
        shared = (found & wanted).total()
        scores.append((shared / found.total(), shared / wanted.total()))
    for label, part in (("tuning half", scores[::2]), ("held-out half", scores[1::2]), ("all", scores)):
        precision, recall = map(mean, zip(*part, strict=True))
        f1 = 2 * precision * recall / (precision + recall)
        print(f"Page text, {label}: F1 {f1:.3f}, precision {precision:.3f}, recall {recall:.3f}")


def comparable(text):
    return "".join(unicodedata.normalize("NFKC", text).split())


async def pdf_sentences(reader, folder):
    expected = json.loads((folder / "expected.json").read_bytes())
    found = [
        comparable(entry["sentence"]) in comparable((await reader.read_file(folder / name)).text)
        for name, entry in expected.items()
    ]
    print(f"PDF sentences: {sum(found)} of {len(found)}")


def passage_choice(claims):
    shares, lengths = [], []
    for claim in claims:
        sentences = claim["sentences"]
        chosen = choose_passages([PassageIndex("\n".join(sentences))], claim["claim"], BUDGET_CHARS)
        covered = {place for _, p in chosen for place in range(p.start, p.start + len(p.text))}
        starts = accumulate((len(sentence) + 1 for sentence in sentences), initial=0)
        # A sentence counts only if the whole of it was chosen.
        given = {
            number
            for number, (start, sentence) in enumerate(zip(starts, sentences, strict=False))
            if all(place in covered or letter.isspace() for place, letter in enumerate(sentence, start))
        }
        shares.append(max(len(given & set(needed)) / len(needed) for needed in claim["supporting"] if needed))
        lengths += [len(passage.text) for _, passage in chosen]
    print(f"Supporting sentences ({len(claims)} claims): {mean(shares):.3f}")
    print(f"Mean chosen passage: {mean(lengths):.0f} characters")


def seconds(work, repeats=5):
    times = []
    for _ in range(repeats):
        # A small page would otherwise be served from the previous run's caches.
        reset_caches()
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def peak_bytes(work):
    reset_caches()
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def as_pdf(text):
    lines = re.findall(r"\S.{0,88}(?=\s|$)", " ".join(text.split()))
    return make_pdf([text_page(*lines[start : start + 45]) for start in range(0, len(lines), 45)])


def read_and_choose(kind, content):
    text = extract(ParseJob(kind, "reference", "", Limits()), content).text
    return choose_passages([PassageIndex(text)], "what the school said about its students", BUDGET_CHARS)


def growth(prose):
    """In this process, so that the child's fixed start-up cost does not flatter the ratio."""
    forms = {
        Kind.HTML: lambda text: article("A long page", text.split("\n")).encode(),
        Kind.PDF: as_pdf,
        Kind.TEXT: str.encode,
    }
    for kind, write in forms.items():
        works = [partial(read_and_choose, kind, write(prose[: USUAL_CHARS * times])) for times in (1, 10)]
        (time_1, memory_1), (time_10, memory_10) = ((seconds(work), peak_bytes(work)) for work in works)
        print(
            f"Ten times the size, {kind}: time {time_10 / time_1:.1f} x ({time_10:.2f} s), "
            f"Python memory {memory_10 / memory_1:.1f} x ({memory_10 / 1e6:.0f} MB)"
        )


async def long_pdf(reader, prose, query):
    content = as_pdf((prose * 5)[:1_950_000])
    start = time.perf_counter()
    text = (await reader.read_bytes(content, "long.pdf")).text
    print(f"PDF of {text.count(PAGE_BREAK) + 1} pages: read in {time.perf_counter() - start:.1f} s")
    index = PassageIndex(text)
    building = seconds(lambda: PassageIndex(text), repeats=1)
    asking = seconds(lambda: choose_passages([index], query, BUDGET_CHARS))
    print(f"  indexed in {building:.2f} s; a query of {len(query.split())} words: {asking * 1000:.0f} ms")


async def main(data):
    claims = [json.loads(line) for line in (data / "retrieval/claims.jsonl").read_bytes().splitlines()]
    sentences = dict.fromkeys(sentence for claim in claims for sentence in claim["sentences"])
    prose = "\n".join(sentence for sentence in sentences if len(sentence) > 60)
    # One emoji makes Python store a whole string four times as wide, which is no effect of its length.
    prose = prose.encode("ascii", errors="ignore").decode()
    async with ReferenceReader() as reader:
        await page_text(reader, data / "pages")
        await pdf_sentences(reader, data / "pdf")
        passage_choice(claims)
        growth(prose)
        await long_pdf(reader, prose, " ".join(claim["claim"] for claim in claims[:8]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds pages/, pdf/ and retrieval/")
    asyncio.run(main(parser.parse_args().data))
