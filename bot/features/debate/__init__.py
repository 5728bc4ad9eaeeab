"""Debates and roundtables: agents speak in rounds, and members join in."""
