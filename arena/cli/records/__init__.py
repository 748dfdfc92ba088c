"""Commands that read finished matches: `replay`, `review`, `export` and `verify`."""
