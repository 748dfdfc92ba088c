"""A referee: `python -m referee`. It serves the gRPC API, and hosts the matches leased to it."""
