"""A course's assignments: setting them, marking them, and their marks."""
