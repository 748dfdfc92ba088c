"""Between the arena's values and gRPC: messages, status codes, addresses and channel settings."""
