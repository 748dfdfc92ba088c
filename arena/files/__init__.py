"""Files that people write, keep or send: settings, rosters, records, exports, backups, uploads.

`text` reads a file however it was saved, and `saving` writes one whole or not at all.
"""

from arena.files.house_rules import load_rules
from arena.files.text import read_text

__all__ = ["load_rules", "read_text"]
