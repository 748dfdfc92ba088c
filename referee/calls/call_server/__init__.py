"""A process in which a referee's calls are answered. `relay` starts it."""
