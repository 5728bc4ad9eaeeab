"""Pure rules: what happens next in a discussion, and what a model is asked."""
