"""Uploads: from a file, a folder or a zip to one canonical zip, and back to files.

Nothing here imports or runs what an upload holds.
"""
