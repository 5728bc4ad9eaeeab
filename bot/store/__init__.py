"""The event log and its companions, in SQLite or PostgreSQL."""
