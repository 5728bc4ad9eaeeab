"""A debate as files, each with its argument map."""
