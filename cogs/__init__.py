"""Discord's commands and events, translated into calls on the engine's service."""
