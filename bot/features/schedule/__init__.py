"""The weekly debate: its rules, and where its motions come from."""
