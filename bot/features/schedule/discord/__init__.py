"""The weekly debate in Discord."""
