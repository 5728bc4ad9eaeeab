"""The event log and its companions, in SQLite or PostgreSQL."""

from bot.store.opening import SqlStore, open_store

__all__ = ["SqlStore", "open_store"]
