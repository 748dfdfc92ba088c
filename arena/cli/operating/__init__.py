"""The operator's commands, which start, examine and save an arena."""
