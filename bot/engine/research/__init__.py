"""Carries out research tasks."""
