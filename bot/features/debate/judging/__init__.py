"""Scores, the verdict, the recap's summary and members' feedback."""
