"""Playing an imagined deal to its end, as often as the effort allows."""

from functools import lru_cache
from time import perf_counter

from arena.rules import Game
from arena.sdk import Move, MoveKind, Ruleset
from sample_bots.counter import Counter
from sample_bots.quick_draws import QuickDraws
from sample_bots.quick_tricks import QuickTricks

_COUNTER = Counter()  # It remembers nothing until it is asked for a card, and here it never is.
_draws, _tricks = lru_cache(maxsize=64)(QuickDraws), lru_cache(maxsize=4)(QuickTricks)


class Effort:
    """What a decision may take: a number of rollouts, and some time, whichever ends first."""

    def __init__(self, rollouts: int, seconds: float) -> None:
        self._rollouts: float = rollouts
        self._deadline = perf_counter() + seconds

    @property
    def spent(self) -> bool:
        return self._rollouts <= 0 or perf_counter() > self._deadline

    def spend(self, rollouts: float) -> None:
        self._rollouts -= rollouts

    def roll_out(self, game: Game) -> Game:
        self.spend(1)
        play_out(game)
        return game


def worth_of_the_game(rules: Ruleset) -> int:
    """In points, where games are claimed: more than any lead that the tricks of a deal can give."""
    return 2 * rules.deal_points


def after(game: Game, move: Move) -> Game:
    """A copy, one move on."""
    game = game.copy()
    game.apply(move)
    return game


def play_out(game: Game) -> None:
    """Finish the deal. Only the few moves before the first card can afford a `View` and a bot."""
    if game.talon and game.trump:
        _draws(game.rules, game.trump).play(game)
    while game.seat is not None and game.legal[0].kind is not MoveKind.PLAY:
        game.apply(_COUNTER.move(game.view(game.seat)))
    if game.seat is not None and game.trump:
        _tricks(game.trump).play(game)
