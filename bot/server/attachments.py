"""Takes off what Open WebUI puts in front of a message when the chat has files attached."""

import re

# Only the newest message has this, so it must not count when the history comes back.
_PASSAGES = re.compile(r"### Task:\s*Respond to the user query")
_SOURCE_TAG = re.compile(r"</?source\b[^<>]*>")
_PREAMBLE = re.compile(r"\s*<(user_query|attached_files)>.*?</\1>", re.DOTALL)


def unwrap(text: str) -> tuple[str, str]:
    """The user's own words, and the passages from their files."""
    passages = ""
    if _PASSAGES.match(text) and "</context>" in text:
        wrapping, _, text = text.rpartition("</context>")
        passages = _SOURCE_TAG.sub("", wrapping.partition("<context>")[2])
    start = 0
    while preamble := _PREAMBLE.match(text, start):
        start = preamble.end()
    return text[start:].strip(), passages.strip()
