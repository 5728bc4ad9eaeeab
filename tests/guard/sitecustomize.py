"""Python imports this at start-up in every child process of a test, through PYTHONPATH."""

import network_guard

network_guard.install()
