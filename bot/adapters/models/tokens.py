"""A token count for when no tokenizer and no server can give one."""

from bot.core.model import ModelRequest


def estimate_tokens(text: str) -> int:
    """About four characters a token in English, and one in Japanese."""
    plain = len(text.encode("ascii", "ignore"))
    return (plain + 3) // 4 + len(text) - plain


def estimate_prompt(request: ModelRequest) -> int:
    return estimate_tokens(request.system) + estimate_tokens(request.user + request.tool_text)
