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


@dataclass
class Debate:
    member: object
    thread: object = None
    replied_at: list[float] = field(default_factory=list)
    prompt_tokens: int = 0
    is_held: bool = False

    @property
    def posts(self):
        """Statements and evaluations."""
        return [message for message in self.thread.messages if message.webhook] if self.thread else []


def topic_of(number):
    return f"Should ward{number}x allow AI tools in exams?"


class Speaker(Debater):
    """Made-up words, so that no statement is sent back as a repetition."""

    def __init__(self):
        super().__init__()
        self._choice = random.Random(0)

    def statement(self, japanese=False):
        return " ".join(_SENTENCE.format(*self._choice.sample(_WORDS, 9)) for _ in range(4))  # 80 words.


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
        named = re.search(r"ward(\d+)x", request.system + request.user)
        # The check of the judge belongs to no debate.
        debate = self.debates[int(named[1])] if named else Debate(None)
        while named and self._hold(debate):
            debate.is_held = True
            await self._changed.wait()
        await asyncio.sleep(self.seconds)
        debate.prompt_tokens += request.prompt_tokens
        debate.replied_at.append(time.monotonic())
        return self._speaker(request)
