"""A watched deal, or a saved part of another game, for the page's script to show."""

from typing import Any

from arena.dashboard import pictures, scenes
from arena.dashboard.captions import navigation
from arena.dashboard.sharing import SharedReads
from arena.errors import NotFound
from arena.games.rules import PINOCHLE
from arena.pinochle.moments import DealByDeal
from arena.service.viewing.watching import Spot, WatchedMatch


class Deals:
    """A deal that has been played never changes, so its watchers share one drawing of it."""

    def __init__(self) -> None:
        self._drawn, self._games = SharedReads(600, 512), SharedReads(600, 64)

    async def get(self, match: WatchedMatch, spot: Spot, *, open_hands: bool) -> dict[str, Any]:
        if open_hands and not match.over:
            raise NotFound("the hands are secret until the match ends")
        if not (match.record and match.attempt(spot)):
            raise NotFound(f"game {spot.game} has no deal {spot.deal}")
        # A game that the house's bot spoils is started again, under a later attempt.
        began = match.attempt(Spot(spot.game, 1))
        game = match.heading.id, match.record.dealing, spot.game, began, open_hands

        async def begin_cards() -> DealByDeal:
            return DealByDeal(spot.game)

        async def begin_pictures() -> pictures.PlayedGame:
            return pictures.PlayedGame(spot.game, reveal=open_hands)

        async def draw_cards() -> dict[str, Any]:
            played = await self._games.get(game, begin_cards)
            return scenes.draw(played, match, spot, open_hands=open_hands)

        if match.heading.kind == PINOCHLE:
            # A forfeit may yet end the game there, and a bot may be renamed.
            state = match.attempt(spot), match.ends_game(spot), match.record.names(spot.game)
            drawn = await self._drawn.get((game, spot, state), draw_cards)
        else:
            drawn = await pictures.draw(await self._games.get(game, begin_pictures), match, spot)
        return navigation(match, spot) | drawn
