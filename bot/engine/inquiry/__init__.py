"""Runs the `inquiry` format."""
