"""As much of the Hugging Face hub as a download needs. Point `HF_ENDPOINT` at `url`."""

import asyncio
import hashlib

from aiohttp import web


class LoopbackHub:
    """Holds `files` in `repository`, and in `others` the files of further repositories.

    A file named in `stalled` never finishes; `sizes` overrides the listing; `statuses` has the error
    with which a repository or a file answers.
    """

    def __init__(self, repository):
        self.repository = repository
        self.files = {}
        self.others = {}
        self.statuses = {}
        self.sizes = {}
        self.stalled = set()
        self.downloads = []
        self.stalling = asyncio.Event()
        self.abandoned = asyncio.Event()

    async def __aenter__(self):
        app = web.Application()
        app.router.add_get("/api/models/{owner}/{name}/tree/main", self._list)
        app.router.add_get("/{owner}/{name}/resolve/main/{file:.+}", self._send)
        self._runner = web.AppRunner(app, handler_cancellation=True, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *exception):
        await self._runner.cleanup()

    def _files(self, request):
        repository = "{owner}/{name}".format(**request.match_info)
        return self.files if repository == self.repository else self.others.get(repository)

    async def _list(self, request):
        if status := self.statuses.get("{owner}/{name}".format(**request.match_info)):
            return web.Response(status=status)
        if (files := self._files(request)) is None:
            return web.json_response(
                {"error": "Not found"}, status=404, headers={"X-Error-Code": "RepoNotFound"}
            )
        return web.json_response(
            [
                {"type": "file", "path": name, "oid": "0" * 40, "size": self.sizes.get(name, len(content))}
                for name, content in files.items()
            ]
        )

    async def _send(self, request):
        name = request.match_info["file"]
        if status := self.statuses.get(name):
            return web.Response(status=status)
        content = self._files(request)[name]
        headers = {"X-Repo-Commit": "1" * 40, "ETag": f'"{hashlib.sha256(content).hexdigest()}"'}
        if request.method == "GET":
            self.downloads.append(name)
            if name in self.stalled:
                self.stalling.set()
                try:
                    await asyncio.Future()
                finally:
                    self.abandoned.set()
        return web.Response(body=content, headers=headers)
