import gzip
import tracemalloc
import zlib

import pytest
from aiohttp import web

from bot.adapters.references.addresses import AddressGuard
from bot.adapters.references.download import download
from bot.adapters.references.limits import MEGABYTE, Limits
from bot.core.errors import FetchError
from tests.standins.web import HOST, Site


@pytest.fixture
async def site():
    async with Site() as site:
        yield site


async def loopback(_):
    return [HOST]


async def fetch(url, allow_hosts=(HOST,), resolver=loopback, **limits):
    return await download(url, AddressGuard(allow_hosts, resolver), Limits(**limits))


async def refusal(url, **options):
    with pytest.raises(FetchError) as caught:
        await fetch(url, **options)
    assert caught.value.__cause__ is None
    return caught.value.key.removeprefix("references.")


async def test_a_private_site_gets_no_request(site):
    assert await refusal(site.url(), allow_hosts=()) == "private"
    assert site.requests == []


async def test_redirects_are_followed(site):
    assert (await fetch(site.redirect("/old", "article"))).url == site.url()


async def test_every_redirect_is_checked(site):
    assert await refusal(site.redirect("/a", site.url(host="inner.test"))) == "private"
    assert await refusal(site.redirect("/b", "file:///notes.txt")) == "not_http"
    assert await refusal(site.redirect("/c", site.url(host=f"me:secret@{HOST}"))) == "credentials"
    assert [request.path for request in site.requests] == ["/a", "/b", "/c"]
    assert await refusal(site.redirect("/loop", "/loop")) == "redirects"


async def test_the_checked_address_is_the_one_connected_to(site):
    answers = [[HOST]]

    async def answers_once(_):
        return answers.pop()

    await fetch(site.url(host="wiki.test"), allow_hosts=["wiki.test"], resolver=answers_once)
    assert site.requests[0].host == f"wiki.test:{site.port}"


async def test_no_proxy_and_no_cookies(site, monkeypatch):
    async with Site() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url(""))
        await fetch(site.serve("/set", status=302, headers={"Location": "/article", "Set-Cookie": "id=1"}))
    assert proxy.requests == []
    assert "Cookie" not in site.requests[1].headers


@pytest.mark.parametrize(
    ("status", "cause"), [(403, "http_denied"), (404, "http_missing"), (503, "http_error")]
)
async def test_an_error_page_is_not_a_reference(site, status, cause):
    assert await refusal(site.serve("/error", "<p>Sorry</p>", status=status)) == cause


async def test_a_wrong_type(site):
    assert await refusal(site.serve("/film", b"...", "video/mp4")) == "wrong_type"


async def test_a_server_that_is_gone():
    async with Site() as site:
        url = site.url()
    assert await refusal(url) == "unreachable"


async def test_a_server_that_does_not_speak_tls(site):
    assert await refusal(site.url().replace("http:", "https:")) == "certificate"


async def test_a_body_that_breaks_off(site):
    async def handler(request):
        response = web.StreamResponse(headers={"Content-Length": "1000"})
        await response.prepare(request)
        await response.write(b"Half")
        request.transport.close()
        return response

    assert await refusal(site.route("/half", handler)) == "cut"


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        ("gzip", gzip.compress(b"one two", mtime=0)),
        ("gzip", gzip.compress(b"one ", mtime=0) + gzip.compress(b"two", mtime=0) + b"\n"),
        ("deflate", zlib.compress(b"one two")),
        ("deflate", zlib.compress(b"one two", wbits=-15)),
    ],
    ids=["gzip", "members", "zlib", "bare"],
)
async def test_compressed_bodies(site, coding, body):
    assert (await fetch(site.serve("/z", body, headers={"Content-Encoding": coding}))).content == b"one two"


async def test_broken_compression(site):
    headers = {"Content-Encoding": "gzip"}
    assert await refusal(site.serve("/short", gzip.compress(b"one two")[:-9], headers=headers)) == "cut"
    assert await refusal(site.serve("/junk", b"\x1fnot gzip", headers=headers)) == "damaged"


async def test_a_swelling_body_is_refused_in_bounded_memory(site):
    url = site.serve("/z", gzip.compress(bytes(10 * MEGABYTE)) * 100, headers={"Content-Encoding": "gzip"})
    tracemalloc.start()
    try:
        assert await refusal(url, max_bytes=2 * MEGABYTE) == "too_large"
        assert tracemalloc.get_traced_memory()[1] < 40 * MEGABYTE
    finally:
        tracemalloc.stop()


async def test_size_limits(site):
    assert len((await fetch(site.serve("/big", bytes(20 * MEGABYTE)))).content) == 20 * MEGABYTE
    assert await refusal(site.url("/big"), max_bytes=MEGABYTE) == "too_large"
    assert await refusal(site.stream("/endless", bytes(65_536), pause=0), max_bytes=MEGABYTE) == "too_large"


async def test_slow_servers(site):
    assert await refusal(site.hang("/silent"), stall_seconds=0.1) == "too_slow"
    assert await refusal(site.stream("/drip", first=bytes(MEGABYTE)), stall_seconds=0.1) == "too_slow"
    assert await refusal(site.stream("/steady"), stall_bytes=1, fetch_seconds=0.1) == "too_slow"
