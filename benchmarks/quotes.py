"""Measures the quotation matcher: python benchmarks/quotes.py DATA_FOLDER [--seed N] [--verbose]

Sentences are cut, changed and retyped here with none of the matcher's own code.
"""

import argparse
import json
import random
import re
import time
import tracemalloc
import unicodedata
from collections import Counter
from functools import cache
from pathlib import Path

from bot.evidence.quotes import QuoteFinder

SENTENCES = 1000
PAGE_CHARS = 3000
KANA = re.compile("[ぁ-ヺ]")
WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)} | {0x20: 0x3000}
NARROW = {wide: narrow for narrow, wide in WIDE.items()} | {
    ord(unicodedata.normalize("NFKC", chr(code))): code for code in range(0xFF61, 0xFFA0)
}


def load(folder):
    """The texts of the English and of the Japanese pages."""
    pages = json.loads((folder / "pages" / "expected.json").read_text(encoding="utf-8")).values()
    claims = (folder / "retrieval" / "claims.jsonl").read_text(encoding="utf-8").splitlines()
    texts = {language: [p["text"] for p in pages if p["lang"] == language] for language in ("en", "ja")}
    texts["en"] += ["\n".join(json.loads(claim)["sentences"]) for claim in claims]
    return texts


def sentences_of(text, language):
    for line in text.splitlines():
        for piece in re.split(r"(?<=[a-z]{3}[.!?]) (?=[A-Z])|(?<=。)", line):
            piece = piece.strip()
            is_long = len(piece.split()) >= 8 if language == "en" else len(piece) >= 15 and KANA.search(piece)
            if is_long and len(piece) <= 400 and piece[-1] in '.!?。"”」':
                yield piece


def sample(texts, rng):
    """Up to 300 Japanese sentences, and English for the rest. Half of those hold a digit."""

    def pool(language):
        found = list(
            {
                s: (language, text, s) for text in texts[language] for s in sentences_of(text, language)
            }.values()
        )
        return rng.sample(found, len(found))

    chosen, english = pool("ja")[:300], pool("en")
    numeric = [item for item in english if re.search(r"\d", item[2])][: (SENTENCES - len(chosen)) // 2]
    return (chosen + numeric + [item for item in english if not re.search(r"\d", item[2])])[:SENTENCES]


def at_one(pattern, replace):
    def change(sentence, rng):
        if not (places := list(re.finditer(pattern, sentence))):
            return None
        place = rng.choice(places)
        return sentence[: place.start()] + replace(place[0], rng) + sentence[place.end() :]

    return change


CHANGES = {
    "digit changed": at_one(r"\d", lambda digit, rng: str((int(digit) + rng.randint(1, 9)) % 10)),
    "digit dropped": at_one(r"\d(?=\d)", lambda *_: ""),
    "decimal point added": at_one(r"\d(?=\d)", lambda digit, _: digit + "."),
    "point or range dash dropped": at_one(r"(?<=\d)[.\-–～〜](?=\d)", lambda *_: ""),
    "digit raised": at_one(r"(?<=\d)\d", lambda digit, _: "⁰¹²³⁴⁵⁶⁷⁸⁹"[int(digit)]),
    "sign added": at_one(r"(?:^|(?<=[ ぁ-ん]))\d", lambda digit, rng: rng.choice("-−+") + digit),
    "unit changed": at_one(r"[%％$£€円]", lambda unit, _: "$" if unit == "£" else "£"),
    "word replaced": at_one(r"[A-Za-z]{3,}|[一-龥]{2}", lambda w, _: "zebra" if w.isascii() else "縞馬"),
    "word dropped": at_one(r"(?<=\w )[A-Za-z]+ (?=\w)|(?<=\w)[一-龥]{2}(?=\w)", lambda *_: ""),
    "word negated": at_one(r"\b[a-z]{4,}|[一-龥]{2}", lambda w, _: ("un" if w.isascii() else "非") + w),
    "words run together": at_one(r"(?<=[a-z]) (?=[a-z])", lambda *_: ""),
    "begun inside a word or number": at_one(r"^(?:[A-Za-z](?=[a-z])|.{0,20}?\d(?=\d))", lambda *_: ""),
}
RETYPINGS = {
    "width": lambda s, rng: s.translate(rng.choice([WIDE, NARROW])),
    "quotes": lambda s, rng: "“" + s.translate(str.maketrans("\"'“”‘’「」", "”’\"\"''“”")) + "”",
    "spacing": lambda s, rng: re.sub(
        r"\s+|(?<=[、。ぁ-ん])(?=[一-龥])", lambda _: rng.choice([" ", "  ", "\n", "\xa0", "\u3000"]), s
    ),
    "case": lambda s, rng: rng.choice([str.upper, str.lower, str.title])(s),
    "dashes and ligatures": lambda s, rng: re.sub("[–—]", rng.choice(["-", "--", "―"]), s).replace("fi", "ﬁ"),
}


def retype_all(sentence, rng):
    for retype in reversed(RETYPINGS.values()):
        sentence = retype(sentence, rng)
    return sentence


def excerpt(sentence, rng):
    """Six English words in a row, or a Japanese clause."""
    if KANA.search(sentence):
        clauses = [clause for clause in sentence.split("、") if len(clause) >= 12]
        return rng.choice(clauses) if clauses else None
    words = sentence.split()
    start = rng.randrange(len(words) - 5)
    return " ".join(words[start : start + 6])


def measure(title, edits, chosen, rng, expected, verbose):
    finder = cache(QuoteFinder)
    tried, found = Counter(), Counter()
    for language, text, sentence in chosen:
        for name, edit in edits.items():
            if (quote := edit(sentence, rng)) in (None, sentence):
                continue
            is_found = finder(text).find(quote) is not None
            tried.update([name, language, "all"])
            found.update([name, language, "all"] * is_found)
            if verbose and is_found != expected:
                print(f"  ! {name}: {quote!r}\n    from {sentence!r}")
    print(title)
    for name in (*edits, "en", "ja", "all"):
        print(f"  {name:32}{found[name]:5} of {tried[name]:5} found")


def measure_size(texts, rng):
    for language in texts:
        whole = "\n".join(texts[language])
        quotes = rng.sample(list(sentences_of(whole[: 50 * PAGE_CHARS], language)), 50)
        for pages in (50, 500):
            text = (whole * (pages * PAGE_CHARS // len(whole) + 1))[: pages * PAGE_CHARS]
            build = min(cpu_seconds(QuoteFinder, text) for _ in range(5))
            tracemalloc.start()
            finder = QuoteFinder(text)
            kept, peak = tracemalloc.get_traced_memory()
            tracemalloc.stop()
            hit, miss = (
                sum(cpu_seconds(finder.find, quote + tail) for quote in quotes) / len(quotes)
                for tail in ("", "zq")
            )
            print(
                f"{language}, {pages} pages: built in {build * 1e3:.0f} ms, keeps {kept / 1e6:.2f} MB "
                f"(peak {peak / 1e6:.2f}); found in {hit * 1e3:.1f} ms, not found in {miss * 1e3:.1f} ms"
            )


def cpu_seconds(function, argument):
    start = time.process_time()
    function(argument)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--verbose", action="store_true", help="print every wrong answer")
    options = parser.parse_args()
    rng, texts = random.Random(options.seed), load(options.folder)
    chosen = sample(texts, rng)
    print(f"Sentences: {dict(Counter(language for language, _, _ in chosen))}")
    measure("Changed (target: none found)", CHANGES, chosen, rng, False, options.verbose)
    retypings = RETYPINGS | {"all at once": retype_all}
    measure("Retyped (target: 99% found)", retypings, chosen, rng, True, options.verbose)
    measure("Quoted in part", {"excerpt": excerpt}, chosen, rng, True, options.verbose)
    measure_size(texts, rng)


if __name__ == "__main__":
    main()
