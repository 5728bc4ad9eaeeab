"""A supervisor sends tool-using workers to carry out a task."""
