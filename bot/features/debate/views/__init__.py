"""How a debate is shown."""
