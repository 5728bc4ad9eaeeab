"""Loopback stand-ins for the model providers."""

from tests.standins.models.gemini import LoopbackGemini
from tests.standins.models.ollama import LoopbackOllama
from tests.standins.models.openai import LoopbackOpenAI
from tests.standins.models.script import Blocked, Cut, Endless, Grounded, Hang, Raw, Refuse, Say

__all__ = [
    "Blocked",
    "Cut",
    "Endless",
    "Grounded",
    "Hang",
    "LoopbackGemini",
    "LoopbackOllama",
    "LoopbackOpenAI",
    "Raw",
    "Refuse",
    "Say",
]
