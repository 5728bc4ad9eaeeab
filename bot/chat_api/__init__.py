"""The OpenAI-compatible endpoint: a chat's user chairs a debate."""
