"""What is taken out of a season to keep: results, grades, sources and the archive."""
