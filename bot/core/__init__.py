"""Events, state and errors: the vocabulary of every other layer."""
