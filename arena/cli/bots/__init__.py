"""`arena bot` and `arena runtime`."""
