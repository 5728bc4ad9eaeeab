"""Models behind an HTTP API: OpenAI-compatible servers, and Gemini through google-genai."""
