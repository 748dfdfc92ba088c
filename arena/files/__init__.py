"""Files that people write: reading their text however it was saved, and house rules."""

from arena.files.house_rules import load_rules
from arena.files.text import read_text

__all__ = ["load_rules", "read_text"]
