"""The child processes in which bots play, so that none can hang or kill the caller."""
