"""An organiser's and an owner's calls to a running arena: everything but a bot's play."""

from arena.client.client import Client

__all__ = ["Client"]
