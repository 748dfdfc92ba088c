"""Owners and class lists, their tokens, their erasure, and the log of the organiser's actions."""
