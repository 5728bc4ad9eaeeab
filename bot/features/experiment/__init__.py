"""Debates under different conditions, repeated, measured and compared."""
