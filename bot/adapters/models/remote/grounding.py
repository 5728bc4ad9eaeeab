"""What Google Search contributed to a Gemini reply."""

from collections.abc import Iterator

from pydantic_ai.messages import ModelResponse, NativeToolCallPart, NativeToolReturnPart

from bot.core.model import Grounding


def grounding_of(response: ModelResponse) -> Grounding | None:
    """None if the model chose not to search."""
    queries: list[str] = []
    titles: dict[str, str] = {}
    for part in response.parts:
        if isinstance(part, NativeToolCallPart):
            queries += [query for query in part.args_as_dict().get("queries") or () if query.strip()]
        elif isinstance(part, NativeToolReturnPart):
            for title, address in _links(part.content):
                titles.setdefault(address, title)
    if not queries and not titles:
        return None
    links = tuple((title, address) for address, title in titles.items())
    return Grounding(links, tuple(dict.fromkeys(queries)))


def billed_searches(response: ModelResponse) -> int:
    """The SDK knows which models bill each query, and which each prompt."""
    return int(getattr(response.usage, "web_searches", 0) or 0)


def _links(sources: object) -> Iterator[tuple[str, str]]:
    for source in sources if isinstance(sources, list) else ():
        if (address := source.get("uri") or "").startswith(("https://", "http://")):
            yield source.get("title") or source.get("domain") or address, address
