"""Cuts a reading into parts, and finds the parts that bear on a text without loading the readings.

The index is our own, and not the database's, because neither database's splits Japanese into words, and
because erased words would linger in theirs.
"""

import math
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from zlib import crc32

from bot.core.sentences import sentence_spans
from bot.core.sources import PAGE_BREAK
from bot.evidence.terms import terms

# These two, and the layout of a posting, are stored: a change needs a migration that indexes afresh.
_BUCKETS = 64
_COUNT_BITS = 8
_PART_LENGTH = 1500
_MOST_QUERY_TERMS = 24
_SATURATION = 1.2

PartKey = tuple[str, int]
"""A reading's ID, and a part's number in it."""


@dataclass(frozen=True, slots=True)
class Part:
    page: int
    text: str


def parts_of(text: str, length: int = _PART_LENGTH) -> Iterator[Part]:
    """Parts that end with a sentence and cross no page. Put end to end, they are the text."""
    pages = text.split(PAGE_BREAK)
    for number, page in enumerate(pages, 1):
        while len(page) > length:
            starts = [start for start, _ in sentence_spans(page[:length])]
            cut = starts[-1] if starts and starts[-1] > length // 3 else length
            yield Part(number, page[:cut])
            page = page[cut:]
        yield Part(number, page + PAGE_BREAK * (number < len(pages)))


def text_of(parts: Mapping[int, Part], pages: int) -> str:
    """Some of a reading's parts as one text, in which each keeps its page."""
    by_page: defaultdict[int, list[str]] = defaultdict(list)
    for number, part in sorted(parts.items()):
        follows_gap = bool(by_page[part.page]) and number - 1 not in parts
        by_page[part.page].append("\n" * follows_gap + part.text.removesuffix(PAGE_BREAK))
    return PAGE_BREAK.join("".join(by_page[page]) for page in range(1, pages + 1))


def index_of(parts: Iterable[Part]) -> dict[int, bytes]:
    """Each bucket's sorted postings: 32 bits for a term's hash, 24 for a part and 8 for its count."""
    buckets: defaultdict[int, list[int]] = defaultdict(list)
    for number, part in enumerate(parts):
        for term, count in Counter(terms(part.text)).items():
            key = _hash(term)
            buckets[key % _BUCKETS].append(key << 32 | number << _COUNT_BITS | min(count, 255))
    return {bucket: array("Q", sorted(postings)).tobytes() for bucket, postings in buckets.items()}


def keys_of(query: str) -> dict[int, list[int]]:
    """The hashes of a query's terms, by their bucket."""
    keys: defaultdict[int, list[int]] = defaultdict(list)
    for key in list(dict.fromkeys(map(_hash, terms(query)))):
        keys[key % _BUCKETS].append(key)
    return keys


def score(
    buckets: Iterable[tuple[str, int, bytes]], keys: Mapping[int, list[int]], parts: int
) -> dict[PartKey, float]:
    """BM25 over the readings' buckets. Parts are of much the same length, so that is left out of it."""
    hits: defaultdict[int, list[tuple[str, memoryview]]] = defaultdict(list)
    for reading, bucket, content in buckets:
        postings = memoryview(content).cast("Q")
        for key in keys[bucket]:
            first = bisect_left(postings, key << 32)
            if first < len(postings) and postings[first] >> 32 == key:
                hits[key].append((reading, postings[first : bisect_left(postings, key + 1 << 32, first)]))
    counts = {key: sum(len(postings) for _, postings in found) for key, found in hits.items()}
    scores: defaultdict[str, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
    # The rarest terms decide, and the commonest would take most of the time.
    budget = 3 * parts + 1000
    for key in sorted(counts, key=counts.__getitem__)[:_MOST_QUERY_TERMS]:
        if (budget := budget - counts[key]) < 0:
            break
        weight = math.log(1 + (parts - counts[key] + 0.5) / (counts[key] + 0.5))
        by_count = [weight * count / (count + _SATURATION) for count in range(256)]
        for reading, postings in hits[key]:
            own = scores[reading]
            for posting in postings:
                own[posting >> _COUNT_BITS & 0xFFFFFF] += by_count[posting & 0xFF]
    return {(reading, part): total for reading, own in scores.items() for part, total in own.items()}


def _hash(term: str) -> int:
    return crc32(term.encode(errors="replace"))
