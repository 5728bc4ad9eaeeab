"""A channel's course: readings that last, answers with pages, and quizzes that come back."""
