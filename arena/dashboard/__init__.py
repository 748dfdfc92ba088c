"""The web process: `python -m arena.dashboard`. It serves pages and metrics."""
