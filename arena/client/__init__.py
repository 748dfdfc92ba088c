"""An organiser's and an owner's calls to a running arena: everything but a bot's play."""

from arena.client.assignments import AssignmentOptions
from arena.client.client import Client
from arena.client.seasons import SeasonOptions
from arena.league_settings import LeagueSettings
from arena.wire.endpoint import Endpoint

__all__ = ["AssignmentOptions", "Client", "Endpoint", "LeagueSettings", "SeasonOptions"]
