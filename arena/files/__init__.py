"""Files that people write, keep or send: settings, rosters, records, exports, backups, uploads.

`text` reads a file however it was saved, and `saving` writes one whole or not at all.
"""
