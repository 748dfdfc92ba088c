"""The ladder of each league."""

from arena.dashboard.pages import page
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit
from arena.service import ratings


@page("/", "ladders.html", current=True)
async def ladders(visit: Visit) -> Data:
    return {
        "leagues": [
            {
                "name": league.name,
                "game": league.rules.name,
                "ladder": await ratings.ladder(visit.store, league.name),
            }
            for league in visit.leagues
        ]
    }
