"""Scripts that are copied into the runtime and run in a sandbox, where `workers` is absent."""
