"""Separates what a model says from the reasoning and control tokens that a server leaves in its reply."""

import re
from collections.abc import Callable

_THOUGHT_TAGS = {
    **{f"<{name}>": f"</{name}>" for name in ("think", "thinking", "thought", "reasoning", "seed:think")},
    "[think]": "[/think]",
    "◁think▷": "◁/think▷",
    "<|channel>": "<channel|>",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|start_thinking|>": "<|end_thinking|>",
}
_CLOSING_TAGS = frozenset(_THOUGHT_TAGS.values())
_TURN_STARTS = ("<|im_start|>", "<|start_header_id|>", "<start_of_turn>", "<|turn>")
_TURN_ENDS = (
    *("<|im_end|>", "<|eot_id|>", "<|eom_id|>", "<|endoftext|>", "<|end_of_text|>", "<|end_of_turn_token|>"),
    *("<|end|>", "<|return|>", "<|call|>", "<|user|>", "<end_of_turn>", "<turn|>", "<eos>", "</s>"),
    *("<｜end▁of▁sentence｜>", "<｜user｜>", "<seed:eos>", "[|endofturn|]", "[|user|]", "<|eos|>", "<|eot|>"),
)
# gpt-oss writes messages, each with a header that names its channel. Only "final" is speech.
_HEADER_STARTS = ("<|start|>", "<|channel|>")
_HEADER_END = "<|message|>"
_NAMED = (*_THOUGHT_TAGS, *_CLOSING_TAGS, *_TURN_STARTS, *_TURN_ENDS, "<s>", "<answer>", "</answer>")
_ANY_TOKEN = r"<[|｜][\w▁]{1,30}[|｜]>|\[\|\w{1,30}\|\]|</?seed:\w{1,24}>"
_TAG = re.compile("|".join((*map(re.escape, _NAMED), _ANY_TOKEN)), re.IGNORECASE | re.ASCII)
_LONGEST_TAG = 34
_UNFINISHED_TAG = re.compile(r"(?:<[\w▁/:|｜]*|\[\|[\w|]*|[\[◁]/?[think]*)\Z", re.IGNORECASE | re.ASCII)


class ReasoningFilter:
    """Collects a reply piece by piece, in linear time, and passes on to `on_text` what is known to be speech.

    Some chat templates put the opening tag in the prompt, so that the reply is reasoning up to a bare
    closing tag. Streamed text cannot be taken back: with `hold`, nothing is passed on until a tag has
    shown where reasoning ends, or the reply is finished. With `verbatim`, tags are speech like any other.
    """

    def __init__(
        self, on_text: Callable[[str], None] | None = None, *, hold: bool = False, verbatim: bool = False
    ) -> None:
        self.has_thought = False
        self.began_in_thought = False
        self._on_text = on_text
        self._holding = hold
        self._verbatim = verbatim
        self._undecided = ""
        self._closing_tag = ""
        self._header: list[str] | None = None
        self._in_role_line = False
        self._in_strikethrough = False
        self._is_speaking = True
        self._said: list[str] = []
        self._passed_on = 0
        self._spaces: list[str] = []

    @property
    def speech(self) -> str:
        return "".join(self._said)

    def add(self, piece: str) -> None:
        text, start = self._undecided + piece, 0
        for tag in () if self._verbatim else _TAG.finditer(text):
            self._add_text(text[start : tag.start()])
            self._add_tag(tag.group())
            start = tag.end()
        unfinished = _UNFINISHED_TAG.search(text, max(start, len(text) - _LONGEST_TAG))
        end = unfinished.start() if unfinished else len(text)
        self._add_text(text[start:end])
        self._undecided = text[end:]
        self._pass_on()

    def release(self) -> None:
        """Stops holding, as when the server sends reasoning in a field of its own."""
        self._holding = False

    def finish(self) -> str:
        self._add_text(self._undecided)
        self._undecided = ""
        # What is left of gpt-oss's headers when a server drops the special tokens.
        if self.speech.startswith("analysis") and (final := self.speech.partition("assistantfinal")[2]):
            self._discard_as_thought()
            self._add_text(final)
        self.release()
        self._pass_on()
        return self.speech

    def _add_text(self, text: str) -> None:
        if self._closing_tag:
            return
        if self._header is not None:
            self._header.append(text)
            return
        if self._in_role_line:
            _, line_end, text = text.partition("\n")
            self._in_role_line = not line_end
        if not self._is_speaking:
            return
        text = text if self._said else text.lstrip()
        # Spaces wait for the next word, since the reply may end with them.
        if words := text.rstrip():
            self._said.append("".join(self._spaces) + words)
            self._spaces.clear()
        self._spaces.append(text[len(words) :])

    def _add_tag(self, written: str) -> None:
        tag = written.lower()
        if self._closing_tag:
            self._closing_tag = "" if tag == self._closing_tag else self._closing_tag
        elif tag in _THOUGHT_TAGS:
            self._closing_tag, self.has_thought = _THOUGHT_TAGS[tag], True
            self.release()
        elif tag in _CLOSING_TAGS:
            if self._is_speaking and not self.has_thought:
                self._discard_as_thought()
        elif tag in _HEADER_STARTS:
            self._header = []
        elif tag == _HEADER_END:
            self._begin_message("".join(self._header or ()))
        elif tag in _TURN_STARTS:
            self._in_role_line = True
            self._is_speaking &= not self._said
        elif tag == "<s>" or (tag == "</s>" and self._in_strikethrough):
            self._in_strikethrough = tag == "<s>"
            self._add_text(written)
        elif tag in _TURN_ENDS:
            # What follows is the model's guess at someone else's turn.
            self._is_speaking = False

    def _begin_message(self, channel: str) -> None:
        self._header, self._is_speaking = None, channel.split()[:1] in (["final"], ["assistant"])
        if self._is_speaking and self._said and not self.has_thought:
            self._discard_as_thought()
        self.has_thought = True
        self.release()

    def _discard_as_thought(self) -> None:
        self.has_thought = self.began_in_thought = self._is_speaking = True
        self._said, self._spaces, self._passed_on = [], [], 0
        self.release()

    def _pass_on(self) -> None:
        if self._on_text and not self._holding and (fresh := self._said[self._passed_on :]):
            self._passed_on = len(self._said)
            self._on_text("".join(fresh))
