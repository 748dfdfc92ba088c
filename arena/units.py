"""Units of size and of time."""

MIB = 1 << 20
DAY_SECONDS = 24 * 60 * 60
