"""Who may use the endpoint."""

import hashlib
import hmac
import ipaddress
import re
from collections.abc import Mapping

from bot.core.errors import MoothallError, SetupError

_PORT = re.compile(r":\d*\Z")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def require_key_off_loopback(host: str, key: str) -> None:
    if not key and not is_loopback(host):
        raise SetupError("endpoint.needs_key", host=host)


def admit(headers: Mapping[str, str], key: str) -> None:
    if key:
        scheme, _, offered = headers.get("Authorization", "").partition(" ")
        if not hmac.compare_digest(_digest(offered.strip()), _digest(key)) or scheme.lower() != "bearer":
            raise MoothallError("endpoint.bad_key")
    # A web page's requests carry its origin, or its own host name if it has pointed that at this machine.
    elif "Origin" in headers or not is_loopback(_PORT.sub("", headers.get("Host", ""))):
        raise MoothallError("endpoint.browser")


def _digest(key: str) -> bytes:
    """Of one length, so that the time taken does not tell the key's."""
    return hashlib.sha256(key.encode(errors="surrogatepass")).digest()
