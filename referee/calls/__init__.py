"""Serving the gRPC API: who is calling, within what limits, and a handler for each call."""
