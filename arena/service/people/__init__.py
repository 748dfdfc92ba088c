"""Owners, courses and teams, their tokens and their erasure, and the log of staff's actions."""
