"""Getting matches played: making them, placing them, writing them, and finding the lost ones."""
