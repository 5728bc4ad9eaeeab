"""Runs discussions: carries out a format's steps through ports and logs what happened."""
