"""Code generated from proto/arena/v1 by `make generate`. Do not edit it."""
