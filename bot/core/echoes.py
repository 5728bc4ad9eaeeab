"""Finds members' words where agents have repeated them word for word."""

import re
from collections.abc import Iterable, Iterator

GAP = "[…]"
_TOKEN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+")
# In words, or in Japanese characters. Shorter runs are ordinary phrases, which agents use unprompted.
_MESSAGE_RUN = (4, 8)
_DOCUMENT_RUN = (6, 12)

# "Hannah Okafor", "Ren (Japan)" or "田中 由紀", but not "Just Some Guy".
_FULL_NAME = re.compile(
    r"([A-ZÀ-Þ][a-zß-ž]{2,}|[\u3041-\u30fc\u3400-\u9fff々]+)(?:[\s・]\S+)?\s*(?:[(（].*)?"
)
_NO_NAME = frozenset({"The", "Not", "Will", "May", "Mrs", "Prof"})
_HONORIFICS = ("さん", "くん", "君", "氏", "ちゃん")

Run = tuple[str, ...]


class Echoes:
    """Runs of words that must no longer stand in agents' text."""

    def __init__(self) -> None:
        self._runs: set[Run] = set()
        self._allowed = ""

    def allow(self, text: str) -> None:
        """Exempts a text's words: what was there first is no echo of a member who repeats it."""
        self._allowed += f" {' '.join(_words(text))} \n"

    def add(self, text: str) -> None:
        words = _words(text)
        runs = set(_runs(words, _MESSAGE_RUN))
        # A message shorter than a run is matched whole, unless it is as common as "yes".
        if not runs and len("".join(words)) >= _MESSAGE_RUN[1]:
            runs.add(tuple(words))
        self._keep(runs)

    def add_document(self, text: str, spoken: Iterable[str]) -> None:
        """Adds a document's runs of words: only those that occur in `spoken`, since it can be huge."""
        spoken, flat = list(spoken), " ".join(text.split())
        # The sentence around a quotation may be shorter than a run.
        self._keep({tuple(_words(excerpt)) for excerpt in spoken if _words(excerpt) and excerpt in flat})
        said = {run for statement in spoken for run in _runs(_words(statement), _DOCUMENT_RUN)}
        for paragraph in text.splitlines() if said else ():
            self._keep(said.intersection(_runs(_words(paragraph), _DOCUMENT_RUN)))

    def strip(self, text: str) -> str:
        if not self._runs:
            return text
        tokens = list(_TOKEN.finditer(text))
        words = [token[0].casefold() for token in tokens]
        lengths = {len(run) for run in self._runs}
        spans: list[list[int]] = []
        for first in range(len(words)):
            for length in lengths:
                if first + length > len(words) or tuple(words[first : first + length]) not in self._runs:
                    continue
                start, end = tokens[first].start(), tokens[first + length - 1].end()
                if spans and start <= spans[-1][1] + 1:
                    spans[-1][1] = max(end, spans[-1][1])
                else:
                    spans.append([start, end])
        for start, end in reversed(spans):
            text = text[:start] + GAP + text[end:]
        return text

    def _keep(self, runs: set[Run]) -> None:
        self._runs |= {run for run in runs if f" {' '.join(run)} " not in self._allowed}


def ways_to_name(names: Iterable[str], subject: str = "") -> set[str]:
    """Each name, and its first part as others would say it, but for those in the subject.

    A member called "AI" does not take the word out of a debate about it.
    """
    ways = set(names)
    for first in {found[1] for found in map(_FULL_NAME.fullmatch, ways) if found} - _NO_NAME - ways:
        # Japanese has no spaces to show that a name is not part of another word.
        ways |= {first} if first.istitle() else {first + each for each in _HONORIFICS}
    return {name for name in ways if not re.search(as_word(name), subject)}


def without_names(text: str, names: Iterable[str]) -> str:
    # The longest first, or "Mika" would leave half of "Mika Sato". One character is too common to remove.
    for name in sorted((name for name in names if len(name) > 1), key=len, reverse=True):
        # Adam Smith is not the member Adam.
        text = re.sub(f"{as_word(name)}(?! [A-Z][a-z])", GAP, text)
    return text


def as_word(name: str) -> str:
    """A pattern for the name where it is not part of a longer word."""
    return rf"(?<![A-Za-z0-9]){re.escape(name)}(?![A-Za-z0-9])"


def _words(text: str) -> list[str]:
    return [token.casefold() for token in _TOKEN.findall(text)]


def _runs(words: list[str], lengths: tuple[int, int]) -> Iterator[Run]:
    in_words, in_characters = lengths
    for first in range(len(words)):
        is_japanese = any(not word.isascii() and len(word) == 1 for word in words[first : first + in_words])
        length = in_characters if is_japanese else in_words
        if first + length <= len(words):
            yield tuple(words[first : first + length])
