"""Checks the settings that a remote model needs, before anything heavy is imported."""

import ipaddress
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import urlsplit

from bot.adapters.models.access import ModelAccess
from bot.core.errors import SetupError
from bot.core.model import VERTEX_AI, ModelName, ModelServer


@dataclass(frozen=True)
class Endpoint:
    provider: Literal["gemini", "openai"]
    model: str
    recipient: str
    context_tokens: int
    """What is assumed when neither the operator, the price list nor the server says."""
    host: str
    base_url: str = field(repr=False)
    key: str = field(repr=False)
    server: str = ""

    @property
    def label(self) -> str:
        return str(ModelName(self.provider, self.model, self.server))

    @property
    def grounds(self) -> bool:
        return self.provider == "gemini" and not self.model.startswith("gemma")


def gemini_endpoint(model: str, access: ModelAccess) -> Endpoint:
    # Google's own list of models writes the names so.
    model = model.removeprefix("models/")
    label = f"gemini:{model}"
    key = _checked_key(access.gemini_key, "GEMINI_API_KEY")
    if not key and not (access.vertex and access.vertex_project):
        raise SetupError("models.no_vertex_project" if access.vertex else "models.no_gemini_key", model=label)
    if access.gemini_base_url:
        host = _host(access.gemini_base_url, label, "GOOGLE_GEMINI_BASE_URL")
        recipient = "" if is_loopback(host) else host
    elif access.vertex:
        host, recipient = "aiplatform.googleapis.com", VERTEX_AI
    else:
        host, recipient = "generativelanguage.googleapis.com", "Google Gemini"
    return Endpoint("gemini", model, recipient, 128_000, host, access.gemini_base_url, key)


def openai_endpoint(model: str, access: ModelAccess, server_name: str = "") -> Endpoint:
    label = str(ModelName("openai", model, server_name))
    if not server_name:
        server = ModelServer(base_url=access.openai_base_url, key=access.openai_key)
        if not server.base_url:
            raise SetupError("models.no_base_url", model=label)
    elif server_name not in access.servers:
        raise SetupError("models.unknown_server", model=label, server=server_name)
    elif (server := access.servers[server_name]).key_variable and not server.key:
        raise SetupError("models.no_server_key", model=label, setting=server.key_variable)
    host = _host(server.base_url, label, "base_url" if server_name else "OPENAI_BASE_URL")
    key = _checked_key(server.key, server.key_variable or "OPENAI_API_KEY")
    recipient = "" if is_loopback(host) else host
    # Ollama's default window, beyond which it drops text without a word.
    return Endpoint("openai", model, recipient, 4096, host, server.base_url, key, server_name)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _host(url: str, label: str, setting: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable():
            return parts.hostname
    except ValueError:
        pass
    raise SetupError("models.bad_base_url", model=label, setting=setting)


def _checked_key(key: str, setting: str) -> str:
    """Refuses a key that cannot go in a header, before an HTTP library quotes it in an error."""
    key = key.strip()
    if not all("!" <= character <= "~" for character in key):
        raise SetupError("models.malformed_key", setting=setting)
    return key
