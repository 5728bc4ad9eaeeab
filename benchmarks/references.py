"""Measures text extraction and passage choice on public data: python benchmarks/references.py DATA_FOLDER"""

import argparse
import asyncio
import gzip
import io
import json
import re
import resource
import sys
import time
import tracemalloc
import unicodedata
from collections import Counter
from functools import partial
from itertools import accumulate, zip_longest
from pathlib import Path
from statistics import mean, median

import pypdfium2
from trafilatura.meta import reset_caches

from bot.adapters.references import Limits, ReferenceReader
from bot.adapters.references.child import ParseJob
from bot.adapters.references.kinds import Kind
from bot.adapters.references.worker import extract
from bot.core.errors import FetchError
from bot.core.sources import PAGE_BREAK, Source
from bot.evidence.library import IndexedSource, Library
from bot.evidence.passages import PassageIndex, choose_passages
from bot.evidence.review import Reviewer

sys.path.insert(0, str(Path(__file__).parent.parent))
from tests.adapters.references.pdfs import make_pdf, text_page
from tests.standins.web import article

CJK = "\u3040-\u30ff\u3400-\u9fff"
TOKEN = re.compile(rf"[{CJK}]|[^\W{CJK}]+")
BUDGET_CHARS = 1000
PARTS = ("text", "passages", "growth", "pdf")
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
    """Two columns of 45 lines on each page."""
    lines = re.findall(r"\S.{0,45}(?=\s|$)", " ".join(text.split()))
    columns = [lines[start : start + 45] for start in range(0, len(lines), 45)]
    pairs = zip_longest(columns[::2], columns[1::2], fillvalue=())
    return make_pdf([text_page(*left) + text_page(*right, x=320) for left, right in pairs])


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


def processor_seconds():
    """Of this process and its finished children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def bare_text(content):
    with pypdfium2.PdfDocument(content) as document:
        return [page.get_textpage().get_text_range() for page in document]


def repeated(path, pages):
    long, original, output = pypdfium2.PdfDocument.new(), pypdfium2.PdfDocument(path), io.BytesIO()
    while len(long) < pages:
        long.import_pages(original)
    long.save(output)
    return output.getvalue()


async def long_pdf(reader, name, content):
    """The whole read, with the start of its child process, beside pypdfium2's text alone."""
    ours, bare = [], []
    for _ in range(3):
        bare.append(seconds(partial(bare_text, content), repeats=1))
        start = processor_seconds()
        text = (await reader.read_bytes(content, "long.pdf")).text
        ours.append(processor_seconds() - start)
    print(
        f"{name}, {text.count(PAGE_BREAK) + 1} pages: {min(ours):.2f} s, "
        f"pypdfium2 alone {min(bare):.2f} s: {min(ours) / min(bare):.1f} x"
    )


def answers(prose, claims):
    """What one answer asks of the index: passages for a long query, and the checks on its statement."""
    text = PAGE_BREAK.join(prose[start : start + 3000] for start in range(0, 900_000, 3000))
    start = time.process_time()
    library = Library([IndexedSource(Source(title="Long", text=text))])
    print(f"Text of 300 pages: indexed in {time.process_time() - start:.2f} s")
    lines, times = text.split("\n"), []
    for number in range(0, len(claims) - 8, 3):
        said = [claim["claim"] for claim in claims[number : number + 8]]
        quote = " ".join(lines[number * 20].split()[:12])
        statement = (
            f'The reading says "{quote}" [1]. {said[0]} It says "nobody ever wrote these words" [1]. '
            f"{said[1]} The report found that 37% of them agreed [1]. {said[2]}"
        )
        start = time.process_time()
        library.excerpts([1], " ".join(said), 12_000, fill=True)
        Reviewer(library).review_all(statement)
        times.append(1000 * (time.process_time() - start))
    print(f"  one answer: median {median(times):.1f} ms, slowest of {len(times)} {max(times):.1f} ms")


async def readings(reader, folder):
    right = []
    for name, expected in json.loads((folder / "expected.json").read_bytes()).items():
        if "found" in expected:
            library = Library([IndexedSource(Source.of(await reader.read_file(folder / name)))])
            for result in ("found", "not_found"):
                right += [library.check(quote, [1]).result == result for quote in expected.get(result, ())]
    print(f"Quotations in students' files: {sum(right)} of {len(right)} right")


async def main(data, parts):
    claims = [json.loads(line) for line in (data / "retrieval/claims.jsonl").read_bytes().splitlines()]
    sentences = dict.fromkeys(sentence for claim in claims for sentence in claim["sentences"])
    prose = "\n".join(sentence for sentence in sentences if len(sentence) > 60)
    # One emoji makes Python store a whole string four times as wide, which is no effect of its length.
    prose = prose.encode("ascii", errors="ignore").decode()
    async with ReferenceReader() as reader:
        if "text" in parts:
            await page_text(reader, data / "pages")
            await pdf_sentences(reader, data / "pdf")
            await readings(reader, data / "readings")
        if "passages" in parts:
            passage_choice(claims)
            answers(prose * 2, claims)
        if "growth" in parts:
            growth(prose)
        if "pdf" in parts:
            await long_pdf(reader, "Generated PDF", as_pdf((prose * 5)[:1_950_000]))
            await long_pdf(reader, "A paper, repeated", repeated(data / "pdf/two-column-W17-3513.pdf", 500))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds pages/, pdf/, readings/ and retrieval/")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    arguments = parser.parse_args()
    asyncio.run(main(arguments.data, arguments.only))
