"""Finds passages, quotations and figures in references. It does no I/O and calls no model."""
