"""Moothall. An application: nothing here is a public Python API."""
