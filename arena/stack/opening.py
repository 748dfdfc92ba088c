"""The season that the sample bots play when an arena first starts."""

from arena.client import Client
from arena.errors import NotFound
from arena.v1.seasons_pb2 import Season

_NAME = "opening"


def opening_season(client: Client) -> Season:
    """The opening season as it stands, created now unless an earlier start did so."""
    try:
        return client.season(_NAME)
    except NotFound:
        # Many short matches, all played at once, end much sooner than three long ones.
        return client.create_season(_NAME, bots=["random", "greedy", "counter"], games=2, cycles=18)
