"""The bot under load, beside a bare relay: `python -m benchmarks.load`. See docs/measurements.md."""
