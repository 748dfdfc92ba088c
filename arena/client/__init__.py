"""An organiser's and an owner's calls to a running arena: everything but a bot's play."""

from arena.client.client import Client
from arena.files.assignment_file import AssignmentOptions
from arena.league_settings import LeagueSettings
from arena.wire.endpoint import Endpoint
from arena.wire.requests import SeasonOptions

__all__ = ["AssignmentOptions", "Client", "Endpoint", "LeagueSettings", "SeasonOptions"]
