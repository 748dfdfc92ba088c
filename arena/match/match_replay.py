"""Checking a whole record: the secret, every card, every move and every score."""

from collections.abc import Iterator
from typing import NamedTuple

from arena.errors import InvalidInput
from arena.match.deal_replay import replay_deal
from arena.match.match import Match
from arena.match.record import Fault, Record
from arena.match.timed_game import TimedGame


class Turn(NamedTuple):
    """A moment of a replay, just before a move. `timed` is live: the replay will change it."""

    timed: TimedGame
    move: str
    """Empty if the fault forfeits the game."""
    fault: Fault | None


def replay(record: Record) -> Iterator[Turn]:
    """Play the match again turn by turn. Raises `InvalidInput` where the record cannot be true."""
    _check_heading(record)
    match = Match(record.terms, record.dealing)
    deals = [deal for game in record.games for deal in game.deals]
    attempt = 1
    for count, deal in enumerate(deals, 1):
        if match.over:
            raise InvalidInput("the record goes on after the match is over")
        timed = match.next_game()
        place = f"game {timed.number}, deal {len(timed.deals) + 1}"
        ending = (record.absent, record.reason) if record.absent and count == len(deals) else None
        try:
            if deal.attempt < attempt:
                raise InvalidInput("its attempt is earlier than that of the deal before")
            attempt = deal.attempt
            for move, fault in replay_deal(timed, deal, cut_short=ending):
                yield Turn(timed, move, fault)
        except InvalidInput as error:
            raise InvalidInput(f"{place}: {error}") from None
    if not match.over and not record.absent:
        raise InvalidInput("the record stops before the match is over")
    replayed = match.end(record.absent, record.reason)
    if replayed.commitment != record.commitment:
        raise InvalidInput("the secret is not the one that was committed to")
    for number, (ours, theirs) in enumerate(zip(replayed.games, record.games, strict=True), 1):
        if ours != theirs:
            raise InvalidInput(f"game {number}: the result is not what its deals give")


def verify(record: Record) -> int:
    """Raise `InvalidInput` unless the record replays to its own result. Returns its turns."""
    return sum(1 for _ in replay(record))


def _check_heading(record: Record) -> None:
    players = range(len(record.terms.players))
    try:
        bytes.fromhex(record.dealing.secret)
    except ValueError:
        raise InvalidInput("the secret is not hexadecimal") from None
    if len(record.dealing.nonces) != len(players):
        raise InvalidInput("the nonces are not one for each player")
    if record.absent != tuple(player for player in players if player in record.absent):
        raise InvalidInput("those who were absent are not the match's players")
    if len(record.games) != record.terms.games:
        raise InvalidInput(
            f"the match has {record.terms.games} games, and its record {len(record.games)}"
        )
