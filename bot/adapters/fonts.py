"""The font for every picture that Moothall draws, so that none depends on the system's fonts."""

from importlib.resources import files

FONT = str(files("bot.adapters.painter") / "NotoSansJP-Regular.otf")
"""Noto Sans JP Regular (SIL Open Font License 1.1): Latin, kana and kanji, but no emoji."""
