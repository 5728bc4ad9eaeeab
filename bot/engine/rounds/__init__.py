"""Carries out the steps of the `rounds` format."""
