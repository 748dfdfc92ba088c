"""Commands that read finished matches: `replay`, `export` and `verify`."""
