"""The font for every picture that Moothall draws, so that none depends on the system's fonts."""

from pathlib import Path

from pylopdf_fonts_jp import sans_path

FONT: Path = sans_path()
"""Noto Sans JP Regular (SIL Open Font License 1.1): Latin, kana and kanji, but no emoji."""
