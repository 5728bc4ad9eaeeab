"""Discussions in a terminal."""
