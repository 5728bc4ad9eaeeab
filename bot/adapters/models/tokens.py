"""Typical token counts, for when a server reports none. Budgets use the higher `estimate_tokens`."""

from bot.core.model import ModelRequest


def typical_tokens(text: str) -> int:
    """About four characters a token in English, and one in Japanese."""
    plain = len(text.encode("ascii", "ignore"))
    return (plain + 3) // 4 + len(text) - plain


def typical_prompt_tokens(request: ModelRequest) -> int:
    return typical_tokens(request.system) + typical_tokens(request.user + request.tool_text)
