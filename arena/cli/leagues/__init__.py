"""`arena league` and `arena ladder`."""
