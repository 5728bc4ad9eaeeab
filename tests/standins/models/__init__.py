"""Loopback stand-ins for the model providers."""

from tests.standins.models.gemini import LoopbackGemini
from tests.standins.models.openai import LoopbackOpenAI
from tests.standins.models.script import Blocked, Cut, Grounded, Hang, Raw, Refuse, Say

__all__ = ["Blocked", "Cut", "Grounded", "Hang", "LoopbackGemini", "LoopbackOpenAI", "Raw", "Refuse", "Say"]
