"""Compares Moothall's debates with those of a plain prompt. The method is in docs/measurements.md."""
