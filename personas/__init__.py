"""Data only: personas, presets, rubrics, prompts and avatars."""
