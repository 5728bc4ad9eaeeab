"""The operator's settings, read and checked before anything connects."""

from bot.config.loading import SettingsError, load_settings
from bot.config.settings import Settings

__all__ = ["Settings", "SettingsError", "load_settings"]
