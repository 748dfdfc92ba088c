"""The bots at one table, and all that they are told apart from their turns."""

from collections.abc import Mapping, Sequence

from arena.match import Fault, TimedGame
from arena.v1 import play_pb2
from arena.wire.play import offer_to
from arena.wire.turns import fault_to_wire, game_end
from referee.tables.link import Link


class Players:
    """Nothing is kept for a bot that is away: when it comes back, it is told how things stand."""

    def __init__(
        self, table: int, keys: Sequence[str], offer: play_pb2.Offer, links: Mapping[str, Link]
    ) -> None:
        """`links` is the live mapping of the links that are connected."""
        self.names = tuple(offer.players)
        self._table = table
        self._keys = keys
        self._offer = offer.SerializeToString()  # As a message, it takes twenty times the memory.
        self._links = links

    def link(self, player: int) -> Link | None:
        return self._links.get(self._keys[player])

    def heard_since(self, time: float) -> bool:
        return any(link.heard_at > time for link in map(self._links.get, self._keys) if link)

    def runner_leaving(self) -> bool:
        links = map(self._links.get, self._keys)
        return any(link.ticket and not link.most_tables for link in links if link)

    def offer(self, player: int) -> None:
        """Introduce the table on the player's present stream, which knows nothing of it yet."""
        if link := self.link(player):
            link.tell(offer_to(player, play_pb2.Offer.FromString(self._offer), self._table))

    def report(self, timed: TimedGame, turn: int, fault: Fault) -> None:
        if link := self.link(timed.lineup[fault.seat]):
            link.tell(fault_to_wire(timed, fault, table=self._table, turn=turn))

    def announce(self, timed: TimedGame) -> None:
        """Tell each seat how a game ended."""
        for seat, player in enumerate(timed.lineup):
            if link := self.link(player):
                link.tell(game_end(timed, seat, table=self._table))

    def dismiss(self, ends: Sequence[play_pb2.MatchEnd]) -> None:
        """Tell each player that the table is closed."""
        for player, end in enumerate(ends):
            if link := self.link(player):
                end.table = self._table
                link.tell(end)
