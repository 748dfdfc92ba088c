"""Checking a whole record: the secret, every card, every move and every score."""

import re
from collections.abc import Sequence
from contextlib import suppress
from operator import itemgetter

from arena.errors import InvalidInput, quoted
from arena.games.rules import Engine
from arena.match.deal_replay import replay_deal
from arena.match.dealing import NONCE_BYTES, SECRET_BYTES, commitment_to
from arena.match.match import MOST_REPLAYS, Match
from arena.match.record import DealRecord, Fault, FaultKind, GameRecord, Record, moves_before
from arena.match.settings import Conditions
from arena.names import is_printable

# The commitment is to the secret's bytes, but the shuffle reads its text. Were any other spelling
# allowed, a referee could choose among them, and so among deals, after it had seen the nonces.
_SECRET = re.compile(f"([0-9a-f]{{2}}){{{SECRET_BYTES}}}")
_NONCE = re.compile(f"([0-9a-f]{{2}}){{0,{NONCE_BYTES}}}")
_ROUNDING_MS = 1
_LONGEST_TEXT = 500


def verify(record: Record) -> int:
    """Play the match again, and raise `InvalidInput` where the record cannot be true.

    Returns how many turns it has, with those of its discarded games.
    """
    _check_heading(record)
    _check_texts(record)
    terms = record.terms
    match = Match(terms, record.dealing)
    deals = [deal for game in _as_played(record) for deal in game.deals]
    attempt, turns = 1, 0
    for count, deal in enumerate(deals, 1):
        if match.over:
            raise InvalidInput("the record goes on after the match is over")
        spoiled, timed = match.present.spoiled, match.next_game()
        before = moves_before(terms.rules, number := len(timed.deals) + 1)
        part = f"deal {number}" if terms.rules.has_deals else f"from move {before + 1}"
        place = f"game {timed.number}, {part}"
        ending = (record.absent, record.reason) if record.absent and count == len(deals) else None
        within_a_set = terms.repeats_chance and (
            timed.deals or terms.cards_of(timed.number) != timed.number
        )
        try:
            if deal.attempt < attempt:
                raise InvalidInput("its attempt is earlier than that of the deal before")
            if deal.attempt == attempt and spoiled:
                raise InvalidInput("a spoiled game is played again with the same cards")
            if deal.attempt > attempt and within_a_set:
                raise InvalidInput("the attempt changes within a set of mirrored games")
            if deal.attempt > attempt and timed.deals and not terms.rules.resumes:
                raise InvalidInput("the attempt changes within a game that cannot be resumed")
            attempt = deal.attempt
            for _, fault in replay_deal(timed, deal, cut_short=ending):
                if fault:
                    _check_fault(fault, timed.game, before + fault.move + 1)
                turns += 1
            _check_clocks(terms.conditions, timed.deals)
            if match.hopeless:
                raise InvalidInput(f"a game is played again more than {MOST_REPLAYS} times")
        except InvalidInput as error:
            raise InvalidInput(f"{place}: {error}") from None
    if not match.over and not record.absent:
        raise InvalidInput("the record stops before the match is over")
    replayed = match.end(record.absent, record.reason)
    for number, (ours, theirs) in enumerate(zip(replayed.games, record.games, strict=True), 1):
        if ours.lineup != theirs.lineup:
            raise InvalidInput(f"game {number}: the players should sit as {ours.lineup}")
        if ours != theirs:
            raise InvalidInput(f"game {number}: the result is not what its deals give")
    if replayed.discarded != record.discarded:
        raise InvalidInput("the discarded games are not those that the house's faults spoiled")
    if (replayed.absent, replayed.reason) != (record.absent, record.reason):
        raise InvalidInput("the match was played out, but the record says that it was broken off")
    return turns


def _as_played(record: Record) -> list[GameRecord]:
    """All its games. Those that were discarded come just before the ones that replaced them."""
    discarded = [(record.terms.cards_of(each.number), each.game) for each in record.discarded]
    return [
        game for _, game in sorted([*discarded, *enumerate(record.games, 1)], key=itemgetter(0))
    ]


def _check_heading(record: Record) -> None:
    players, dealing = range(len(record.terms.players)), record.dealing
    if not _SECRET.fullmatch(dealing.secret):
        raise InvalidInput(f"the secret is not {SECRET_BYTES} bytes in lower-case hexadecimal")
    if commitment_to(dealing.secret) != record.commitment:
        raise InvalidInput("the secret is not the one that was committed to")
    if len(dealing.nonces) != len(players):
        raise InvalidInput("the nonces are not one for each player")
    if not all(map(_NONCE.fullmatch, dealing.nonces)):
        raise InvalidInput(f"a nonce is not up to {NONCE_BYTES} bytes in lower-case hexadecimal")
    if record.absent != tuple(player for player in players if player in record.absent):
        raise InvalidInput("those who were absent are not the match's players")
    if len(record.games) != record.terms.games:
        raise InvalidInput(f"the record's {len(record.games)} games are not as many as were agreed")


def _check_texts(record: Record) -> None:
    """What has been verified can be printed as it stands. The replay checks the other texts."""
    terms = record.terms
    labels = (text for player in terms.players for text in (player.name, player.version))
    for text in (terms.match, terms.league, terms.season, record.reason, *labels):
        if len(text) > _LONGEST_TEXT or not is_printable(text):
            raise InvalidInput(f"{quoted(text)} is not a short line of text")


def _check_fault(fault: Fault, game: Engine, turn: int) -> None:
    move = None
    with suppress(InvalidInput):
        move = game.read_move(fault.answer)
    if fault.kind in (FaultKind.ILLEGAL, FaultKind.MALFORMED) and move in game.legal:
        raise InvalidInput(f"move {turn}: {move!r} is legal, but was charged as a fault")
    if fault.kind is FaultKind.TIMEOUT and fault.charged_ms < fault.left_ms:
        raise InvalidInput(f"move {turn}: a timeout was charged before the time was up")


def _check_clocks(conditions: Conditions, deals: Sequence[DealRecord]) -> None:
    """The last deal's times are the referee's word, but they must at least add up."""
    deal = deals[-1]
    for seat, after in enumerate(deal.bank_ms):
        before = deals[-2].bank_ms[seat] if len(deals) > 1 else conditions.bank_ms
        banks = [each.left_ms - conditions.move_ms for each in deal.faults if each.seat == seat]
        if not (
            0 <= before - after <= deal.spent_ms[seat] + _ROUNDING_MS
            and all(after - _ROUNDING_MS <= bank <= before + _ROUNDING_MS for bank in banks)
        ):
            raise InvalidInput(f"the clock of seat {seat} does not add up")
