"""Route handlers. Each takes a `Request`, and returns the reply's JSON or None for 204."""

from . import application, channels, interactions, messages, webhooks

__all__ = ["application", "channels", "interactions", "messages", "webhooks"]
