"""A class explores a topic as a tree of points, questions and cases."""
