"""The commands about courses, their teams and their assignments."""
