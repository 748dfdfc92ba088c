"""`arena match`."""
