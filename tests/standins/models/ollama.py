"""Ollama: the OpenAI protocol, and the two routes of its own API that load and list models."""

from aiohttp import web

from tests.standins.models.openai import LoopbackOpenAI


class LoopbackOllama(LoopbackOpenAI):
    """Loads models with `window` tokens. A longer prompt gets no error, and is noted in `overflowed`."""

    def __init__(self, respond=None, *, window=4096, **options):
        super().__init__(respond, **options)
        self.window = window
        self.loaded = {}
        self.overflowed = []

    def add_routes(self, router):
        super().add_routes(router)
        router.add_get("/v1/models", self._list)
        router.add_get("/api/ps", self._running)
        router.add_post("/api/generate", self._load)

    def object_to(self, request):
        if request.prompt_tokens > self.window:
            self.overflowed.append(request)
        return super().object_to(request)

    async def _list(self, http):
        return web.json_response({"object": "list", "data": [{"id": name} for name in self.models or ()]})

    async def _running(self, http):
        models = [{"name": name, "model": name, "context_length": size} for name, size in self.loaded.items()]
        return web.json_response({"models": models})

    async def _load(self, http):
        name = (await http.json())["model"]
        if self.models is not None and name not in self.models:
            return web.json_response({"error": f"model '{name}' not found"}, status=404)
        self.loaded[name if ":" in name else f"{name}:latest"] = self.window
        return web.json_response({"model": name, "response": "", "done": True, "done_reason": "load"})
