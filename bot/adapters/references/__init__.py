"""Turns web pages, files and photos into documents."""

from bot.adapters.references.limits import Limits
from bot.adapters.references.reader import ReferenceReader

__all__ = ["Limits", "ReferenceReader"]
