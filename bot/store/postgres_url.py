"""PostgreSQL URLs as hosting providers hand them out."""

from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode, urlsplit

from bot.core.errors import SetupError

_SCHEMES = ("postgres", "postgresql", "postgresql+asyncpg")
# Meant for other clients. asyncpg would pass them to the server as settings, and be refused.
_FOREIGN_OPTIONS = {
    "channel_binding",
    "connect_timeout",
    "connection_limit",
    "gssencmode",
    "keepalives",
    "keepalives_count",
    "keepalives_idle",
    "keepalives_interval",
    "pgbouncer",
    "pool_timeout",
    "prepared_statement_cache_size",
    "schema",
    "supa",
}


@dataclass(frozen=True, slots=True)
class Address:
    dsn: str = field(repr=False)
    location: str
    """Safe to show."""


def parse_url(url: str) -> Address:
    with suppress(ValueError):  # Its message may quote the password.
        return _parse(url)
    raise SetupError("store.bad_url")


def _parse(url: str) -> Address:
    parts = urlsplit(url)
    # An unescaped / ? or # in a password ends the host early, and the rest of it would be shown.
    if parts.scheme not in _SCHEMES or "#" in url or "@" in parts.path or "@" in parts.query.split("=")[0]:
        raise ValueError
    credentials, at, hosts = parts.netloc.rpartition("@")
    for host in hosts.split(","):
        _ = urlsplit(f"//{host}").port
    options = {name: value for name, value in parse_qsl(parts.query) if name not in _FOREIGN_OPTIONS}
    if ssl := options.pop("ssl", ""):
        options.setdefault("sslmode", {"true": "require", "false": "disable"}.get(ssl, ssl))
    netloc = f"{credentials.replace('@', '%40')}{at}{hosts}"
    return Address(
        f"postgresql://{netloc}{parts.path}?{urlencode(options)}", f"postgresql://{hosts}{parts.path}"
    )
