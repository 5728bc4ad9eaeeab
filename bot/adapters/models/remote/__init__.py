"""Models behind an HTTP API: Gemini and OpenAI-compatible servers, through pydantic-ai's direct requests."""
