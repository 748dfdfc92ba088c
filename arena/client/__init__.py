"""An organiser's and an owner's calls to a running arena: everything but a bot's play."""

from arena.client.client import Client
from arena.client.saving import save_file

__all__ = ["Client", "save_file"]
