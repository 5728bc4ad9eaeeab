"""Pure work on references' text."""
