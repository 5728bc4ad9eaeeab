"""Asks OpenAI-compatible servers which chat models they have."""

import asyncio

import aiohttp

LOCAL_SERVERS = {"Ollama": "http://localhost:11434/v1", "LM Studio": "http://localhost:1234/v1"}
_SECONDS = 2
_MOST_MODELS = 12


async def local_models() -> list[tuple[str, str, str]]:
    """The server's name, its address and the model's name, for each model on this machine."""
    async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=_SECONDS)) as session:
        lists = await asyncio.gather(*(_models_at(session, url) for url in LOCAL_SERVERS.values()))
    return [
        (server, url, model)
        for (server, url), models in zip(LOCAL_SERVERS.items(), lists, strict=True)
        for model in models
    ]


async def _models_at(session: aiohttp.ClientSession, url: str) -> list[str]:
    try:
        async with session.get(f"{url}/models", raise_for_status=True, allow_redirects=False) as response:
            names = [str(model["id"]) for model in (await response.json())["data"] or ()]
    except (aiohttp.ClientError, TimeoutError, ValueError, LookupError, TypeError):
        return []
    return [name for name in names if name.isprintable() and "embed" not in name.lower()][:_MOST_MODELS]
