"""Decides which addresses may be fetched."""

import asyncio
import re
import socket
from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from yarl import URL

from bot.core.errors import FetchError

Resolver = Callable[[str], Awaitable[Sequence[str]]]
"""Gives a host name's IP addresses, or raises `OSError`."""

_MAX_URL_CHARS = 8000
_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:(?!\d+(?:[/?#]|$))")
_HOST_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*[a-z0-9_-]{1,63}")
# 2130706433, 0x7f.1 and 0177.0.0.1 are addresses to some resolvers, which disagree on their values.
_NUMERIC_NAME = re.compile(r"(?:.*\.)?(?:\d+|0x[0-9a-f]*)")
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Ranges that `is_global` passes in some Python versions, and Azure's public-looking host address.
_SPECIAL = tuple(
    map(
        ip_network,
        ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "2002::/16", "3fff::/20"),
    )
)


def parse_url(text: str) -> URL:
    """Read an address as people paste it: in Discord's angle brackets, or without `https://`."""
    text = text.strip().removeprefix("<").removesuffix(">")
    try:
        return check_form(URL(text if _SCHEME.match(text) else f"https://{text}"))
    except ValueError:
        raise FetchError("references.bad_url") from None


def check_form(url: URL) -> URL:
    if url.scheme not in ("http", "https"):
        raise FetchError("references.not_http")
    if url.raw_user is not None or url.raw_password is not None:
        raise FetchError("references.credentials")
    host = _host(url)
    is_name = _HOST_NAME.fullmatch(host) and not _NUMERIC_NAME.fullmatch(host)
    if not (is_name or _literal(host)) or not url.port or len(str(url)) > _MAX_URL_CHARS:
        raise FetchError("references.bad_url")
    return url


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            # On an IPv6-only network, this is how every IPv4 site resolves.
            return is_public(IPv4Address(address.packed[-4:]))
        if address not in _GLOBAL_UNICAST or address.scope_id:
            return False
    return address.is_global and not address.is_multicast and not any(address in net for net in _SPECIAL)


async def system_resolver(host: str) -> list[str]:
    answers = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(answer[4][0]) for answer in answers]


class AddressGuard:
    def __init__(self, allow_hosts: Collection[str] = (), resolver: Resolver | None = None) -> None:
        self._allowed = {rule for entry in allow_hosts if (rule := _allow_rule(entry))}
        self._resolver = resolver or system_resolver

    async def addresses(self, url: URL) -> list[str]:
        """The IP addresses that may be connected to for `url`. One private answer refuses them all."""
        host = _host(url)
        literal = _literal(host)
        try:
            found = [literal] if literal else [ip_address(answer) for answer in await self._resolver(host)]
        except (OSError, ValueError):
            found = []
        if not found:
            raise FetchError("references.unknown_host")
        is_allowed = (host, None) in self._allowed or (host, url.port) in self._allowed
        if not is_allowed and not all(map(is_public, found)):
            raise FetchError("references.private")
        return list(dict.fromkeys(map(str, found)))


def _host(url: URL) -> str:
    return (url.raw_host or "").lower().removesuffix(".")


def _literal(host: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(host)
    return None


def _allow_rule(entry: str) -> tuple[str, int | None] | None:
    """A host, and a port if the entry names one."""
    entry = entry.strip()
    if address := _literal(entry):
        return str(address), None
    with suppress(ValueError):
        url = URL(entry if "://" in entry else f"//{entry}")
        return _host(url), url.explicit_port
    return None
