"""A small web site on loopback."""

import asyncio
from html import escape

from aiohttp import web

HOST = "127.0.0.1"
TITLE = "Open-book exams at Northfield"
PARAGRAPHS = (
    "Northfield College allowed AI tools in twelve of its examinations during the spring term. "
    "Teachers rewrote every question so that it asked for judgement and not for recall.",
    "Average marks rose by 4.5 percent, but the gap between students who paid for a tool and those who "
    "did not grew wider. The college now lends the same tool to every candidate.",
    "An oral check of ten minutes caught most of the students who could not explain their own answers. "
    "Staff said that the checks doubled the time they spent on marking.",
)


def article(title=TITLE, paragraphs=PARAGRAPHS, head=""):
    """A page with the usual clutter around its text."""
    body = "\n".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    return (
        f"<!doctype html>\n<html><head>{head}<title>{escape(title)}</title></head>\n<body>"
        '<nav><a href="/">Home</a> <a href="/subscribe">Subscribe</a></nav>\n'
        f"<article><h1>{escape(title)}</h1>\n{body}</article>\n"
        "<footer>All rights reserved</footer></body></html>\n"
    )


class Site:
    """Use with `async with`. Each method adds a path and returns its URL; `/article` is always there.

    A reader reaches it only with `HOST` among its allowed hosts.
    """

    def __init__(self):
        self.requests = []
        self._handlers = {}

    async def __aenter__(self):
        server = web.Server(self._handle, handler_cancellation=True, access_log=None)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, HOST, 0).start()
        self.port = self._runner.addresses[0][1]
        self.page("/article")
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def url(self, path="/article", host=HOST):
        return f"http://{host}:{self.port}{path}"

    def route(self, path, handler):
        self._handlers[path] = handler
        return self.url(path)

    def serve(self, path, body=b"", content_type="text/html", status=200, headers=None):
        async def handler(_):
            content = body.encode() if isinstance(body, str) else body
            all_headers = {"Content-Type": content_type, **(headers or {})}
            return web.Response(body=content, status=status, headers=all_headers)

        return self.route(path, handler)

    def page(self, path, title=TITLE, paragraphs=PARAGRAPHS):
        return self.serve(path, article(title, paragraphs), "text/html; charset=utf-8")

    def redirect(self, path, target, status=302):
        return self.serve(path, status=status, headers={"Location": target})

    def stream(self, path, chunk=b"x", pause=0.02, first=b""):
        """A body that never ends: by default it drips."""

        async def handler(request):
            response = web.StreamResponse(headers={"Content-Type": "text/plain"})
            await response.prepare(request)
            await response.write(first)
            while True:
                await response.write(chunk)
                await asyncio.sleep(pause)

        return self.route(path, handler)

    def hang(self, path):
        return self.route(path, lambda _: asyncio.Event().wait())

    async def _handle(self, request):
        self.requests.append(request)
        handler = self._handlers.get(request.path)
        return await handler(request) if handler else web.Response(status=404, text="No such page")
