"""How a research task is shown."""
