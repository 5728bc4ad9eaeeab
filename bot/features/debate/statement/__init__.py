"""How one statement is asked for, written and checked."""
