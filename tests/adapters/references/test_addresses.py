"""The guard alone, with a stubbed resolver: nothing here opens a connection."""

import pytest

from bot.adapters.references.addresses import AddressGuard, parse_url
from bot.core.errors import FetchError

PUBLIC = "93.184.215.14"
NOT_PUBLIC = [
    *("127.0.0.1", "127.8.8.8", "0.0.0.0", "10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.1.1"),
    *("100.64.0.1", "192.0.0.8", "198.18.0.1", "224.0.0.1", "240.0.0.1", "255.255.255.255"),
    *("::", "::1", "fe80::1", "fd00::1", "fec0::1", "ff02::1", "2001:db8::1", "::127.0.0.1"),
    *("::ffff:127.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:7f00:1::", "2001:0:1::1"),
]


async def verdict(url, answers=(PUBLIC,), allow_hosts=()):
    async def resolver(_):
        return answers

    try:
        return await AddressGuard(allow_hosts, resolver).addresses(parse_url(url))
    except FetchError as error:
        return error.key.removeprefix("references.")


@pytest.mark.parametrize("address", NOT_PUBLIC)
async def test_private_addresses_are_refused_however_they_are_reached(address):
    assert await verdict(f"http://[{address}]/" if ":" in address else f"http://{address}/") == "private"
    assert await verdict("http://site.test/", [address]) == "private"
    assert await verdict("http://site.test/", [PUBLIC, address]) == "private"


@pytest.mark.parametrize("address", [PUBLIC, "2606:2800:21f::1", "64:ff9b::5db8:d70e"])
async def test_public_addresses_pass(address):
    assert await verdict("https://site.test/", [address]) == [address]


@pytest.mark.parametrize(
    "host",
    [
        "2130706433",
        "0x7f000001",
        "0x7f.1",
        "0177.0.0.1",
        "127.1",
        "0",
        "１２７．０．０．１",
        "127.0.0.1.",
        "%31%32%37.0.0.1",
    ],
)
async def test_odd_spellings_of_an_address_are_refused(host):
    assert await verdict(f"http://{host}/") in ("bad_url", "private")


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("file:///notes.txt", "not_http"),
        ("ftp://site.test/", "not_http"),
        ("data:text/plain,hello", "not_http"),
        ("http://mika:secret@site.test/", "credentials"),
        ("http://site.test@127.0.0.1/", "credentials"),
        ("", "bad_url"),
        ("two words", "bad_url"),
        ("http://", "bad_url"),
        ("http://[::1", "bad_url"),
        ("http://site.test:99999/", "bad_url"),
    ],
)
async def test_malformed_addresses_name_their_fault(url, cause):
    assert await verdict(url) == cause


@pytest.mark.parametrize(
    "text", ["site.test/a", " <https://site.test/a> ", "HTTPS://Site.Test/a", "site.test:443/a"]
)
def test_addresses_are_read_as_people_paste_them(text):
    assert str(parse_url(text)) == "https://site.test/a"


async def test_a_name_without_answers():
    assert await verdict("http://site.test/", []) == "unknown_host"


@pytest.mark.parametrize("entry", ["wiki.test", " Wiki.Test. ", "wiki.test:8080", "http://wiki.test:8080/"])
async def test_an_allowed_host_lets_through_only_itself(entry):
    assert await verdict("http://wiki.test:8080/", ["10.0.0.1"], [entry]) == ["10.0.0.1"]
    assert await verdict("http://sub.wiki.test:8080/", ["10.0.0.1"], [entry]) == "private"


async def test_an_allowed_port_lets_through_only_itself():
    assert await verdict("http://wiki.test:22/", ["10.0.0.1"], ["wiki.test:8080"]) == "private"
