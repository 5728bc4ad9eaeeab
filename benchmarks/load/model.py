"""A model that takes a set time, writes statements of a realistic length, and knows who is asking."""

import asyncio
import random
import re
import time
from dataclasses import dataclass, field
from itertools import product

from tests.standins.debater import Debater

_SYLLABLES = [consonant + vowel for consonant, vowel in product("bdgklmnprstv", "aeiou")]
_WORDS = ["".join(parts) + "n" for parts in product(_SYLLABLES, repeat=2)]
_SENTENCE = "The {} and the {} need a {} {} for every {} {}, which a {} can {} with its {}."
_KANJI = ["".join(pair) for pair in product("校員算堂端徒議庭港果橋診博時印廊学房工講文球林川町海", repeat=2)]
_JAPANESE = "{}と{}は{}の{}を{}で支え、{}の{}が{}に{}を求めます。"


@dataclass
class Debate:
    member: object
    thread: object = None
    replied_at: list[float] = field(default_factory=list)
    prompt_tokens: int = 0
    is_held: bool = False
    reading: list[str] = field(default_factory=list)
    """Its sentences."""

    @property
    def posts(self):
        """Statements and evaluations."""
        return [message for message in self.thread.messages if message.webhook] if self.thread else []


def topic_of(number, japanese=False):
    if japanese:
        return f"ward{number}x の学校は試験で道具の使用を認めるべきか？"
    return f"Should ward{number}x allow AI tools in exams?"


def sentence(chance, japanese):
    """Made-up words, so that no statement is sent back as a repetition."""
    return (_JAPANESE if japanese else _SENTENCE).format(*chance.sample(_KANJI if japanese else _WORDS, 9))


def reading_of(number, japanese):
    """The sentences of 20 pages, each of 500 words or 1,200 Japanese characters."""
    chance = random.Random(number)
    return [sentence(chance, japanese) for _ in range(20 * (36 if japanese else 25))]


class Speaker(Debater):
    reading = ()

    def __init__(self):
        super().__init__()
        self._choice = random.Random(0)

    def statement(self, japanese=False):
        """80 words, or about 170 characters. With a reading, one of its sentences is a quotation."""
        sentences = [sentence(self._choice, japanese) for _ in range(5 if japanese else 4)]
        if self.reading:
            sentences[1] = ("「{}」[1]。" if japanese else '"{}" [1].').format(
                self._choice.choice(self.reading)[:-1]
            )
        return ("" if japanese else " ").join(sentences)


class Model:
    def __init__(self, seconds):
        self.seconds = seconds
        self.debates = {}
        self._speaker = Speaker()
        self._hold = lambda debate: False
        self._changed = asyncio.Event()

    def hold(self, condition):
        """From now on, a call gets no answer while `condition(debate)` is true."""
        self._hold = condition
        for debate in self.debates.values():
            debate.is_held = False
        self._changed.set()
        self._changed = asyncio.Event()

    async def __call__(self, request):
        # A prompt also names the channel's earlier debates.
        named = re.findall(r"ward(\d+)x", request.system + request.user)
        # The check of the judge belongs to no debate.
        debate = self.debates[max(map(int, named))] if named else Debate(None)
        while named and self._hold(debate):
            debate.is_held = True
            await self._changed.wait()
        await asyncio.sleep(self.seconds)
        debate.prompt_tokens += request.prompt_tokens
        debate.replied_at.append(time.monotonic())
        self._speaker.reading = debate.reading
        return self._speaker(request)
