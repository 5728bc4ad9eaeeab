"""Discussions in Discord threads."""
