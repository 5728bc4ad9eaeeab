"""One folder for each feature. Shared code imports none of them."""
