"""Judging recorded games: a reference bot sits in every seat, and is asked at every turn."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from typing import NamedTuple
from zlib import crc32

from msgspec.structs import replace

from arena.league.review import CostlyMove, JudgedDeal, JudgedGame
from arena.local.match_setup import DEFAULT_CONDITIONS
from arena.local.named_bots import BotSpec, name_bots
from arena.local.processes.pool import open_pool
from arena.local.seats.drivers import LoadedBot, SeatDriver
from arena.local.seats.game import seed_shared_generators
from arena.match import DealRecord, GameRecord, Record, Terms, TimedGame
from arena.match.hindsight import turns_of
from arena.pinochle.costs import cost_of, counts_of, kind_of
from arena.rules import Game, Ruleset
from arena.sdk import Failure

_KEPT_A_GAME = 5
"""How many of each player's costliest moves are kept."""


class RecordedGame(NamedTuple):
    """It is small enough to send to another process, however long its match."""

    record: Record
    """Without its games."""
    number: int
    played: GameRecord


def games_in(record: Record) -> list[RecordedGame]:
    """Only the games that began."""
    bare = replace(record, games=(), discarded=())
    numbered = enumerate(record.games, 1)
    return [RecordedGame(bare, number, game) for number, game in numbered if game.deals]


def judge_games(
    games: Sequence[RecordedGame], reference: BotSpec, jobs: int | None = None
) -> Iterator[JudgedGame]:
    """They all have the same rules. The reference's first failure is told on standard error."""
    rules = games[0].record.terms.rules
    if not isinstance(rules, Ruleset):
        yield from map(_count, games)
        return
    with open_pool(name_bots([reference] * rules.sides), DEFAULT_CONDITIONS, jobs) as pool:
        info, told = pool.infos[0], False
        info.check_plays(rules)
        for judged, failure in pool.map(_judge, games):
            if failure and not told:
                print(f"The reference, {info.name}, failed: {failure}", file=sys.stderr)
                told = True
            yield judged


def _count(game: RecordedGame) -> JudgedGame:
    """What a game of any kind comes to, with no move judged and nothing played again."""
    terms, played = game.record.terms, game.played
    sides, places = terms.sides(game.number), played.places
    counts: list[dict[str, float]] = []
    for player, side in enumerate(sides):
        seats = [seat for seat, sitter in enumerate(played.lineup) if sitter == player]
        rivals = (place for place, other in zip(places, sides, strict=True) if other != side)
        counts.append(
            {
                "won": int(places[player] < min(rivals)),
                "score": played.scores[player],
                "faults": played.faults()[player],
                "spent_ms": sum(deal.spent_ms[seat] for deal in played.deals for seat in seats),
                "moves": played.moves() * len(seats) / terms.rules.seats,
            }
        )
    return JudgedGame(sides, counts)


def _judge(references: Sequence[LoadedBot], game: RecordedGame) -> tuple[JudgedGame, str]:
    """A game of Pinochle, with a reference for each side. Also returns their first failure."""
    judging = _Judging(references, game)
    deals = [judging.deal(deal) for deal in game.played.deals]
    for driver in judging.drivers:
        driver.finish()
    counted, ended = _count(game), judging.game
    for (player, name), number in counts_of(ended.rules, game.played, ended.events).items():
        if player < len(counted.counts):  # The house's bot is not reviewed.
            counted.counts[player][name] = number
    judged = replace(
        counted,
        deals=deals,
        costliest={
            player: nlargest(_KEPT_A_GAME, moves, lambda move: move.points)
            for player, moves in judging.costly.items()
        },
        unanswered=len(judging.failures),
    )
    return judged, next(iter(judging.failures), "")


class _Judging:
    def __init__(self, references: Sequence[LoadedBot], game: RecordedGame) -> None:
        self._record, terms = game.record, _unhurried(game.record.terms)
        self._timed = timed = TimedGame(terms, game.record.dealing, game.number)
        assert isinstance(timed.game, Game)
        self.game = timed.game
        self.costly: defaultdict[int, list[CostlyMove]] = defaultdict(list)
        self.failures: list[str] = []
        # As in local play, games that share their cards share their bots' luck too.
        seed_shared_generators(seed := crc32(game.played.deals[0].pack.encode()))
        self.drivers: list[SeatDriver] = [
            references[terms.rules.side_of(seat)].sit(terms, timed, seat, seed + seat)
            for seat in range(terms.rules.seats)
        ]

    def deal(self, deal: DealRecord) -> JudgedDeal:
        costs: list[dict[str, float]] = [{} for _ in self._record.terms.players]
        for move in self._decisions(deal):
            player = self._timed.lineup[move.seat]
            costs[player][move.kind] = costs[player].get(move.kind, 0) + move.points
            if move.points > 0:
                self.costly[player].append(move)
        return JudgedDeal(crc32(deal.pack.encode()), costs)

    def _decisions(self, deal: DealRecord) -> Iterator[CostlyMove]:
        timed, game, match = self._timed, self.game, self._record.terms.match
        for turn, (move, fault) in enumerate(turns_of(self._record, timed, deal), 1):
            seat = timed.seat
            # It is asked even where there is no choice, since it may keep count of its turns.
            better = self._ask(seat)
            if move and better and len(game.legal) > 1:
                kind = "fault" if fault else kind_of(game, seat, move, better)
                points = 0 if move == better else round(cost_of(game, seat, move, better), 1)
                where = match, timed.number, game.deals, turn, seat
                yield CostlyMove(*where, kind, move, better, points)

    def _ask(self, seat: int) -> str:
        """Empty if it fails."""
        answer, _ = self.drivers[seat].answer()
        if isinstance(answer, Failure):
            self.failures.append(f"{answer.error}\n{answer.traceback}".rstrip())
            return ""
        try:
            move = self.game.read_move(answer)
        except ValueError:
            move = None
        if move not in self.game.legal:
            self.failures.append(f"{answer!r} is not a legal move")
            return ""
        return str(move)


def _unhurried(terms: Terms) -> Terms:
    """A fast league's clock would stop a reference from thinking."""
    move_ms = max(terms.conditions.move_ms, DEFAULT_CONDITIONS.move_ms)
    return replace(terms, conditions=replace(terms.conditions, move_ms=move_ms))
