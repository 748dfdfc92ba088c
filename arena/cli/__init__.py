"""The `arena` command. It reads arguments, calls the library and prints; nothing else."""
