"""The weekly debate, short of what is posted."""
