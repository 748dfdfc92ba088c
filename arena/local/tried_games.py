"""Which games a bot is tried in, going by those that it says it plays."""

from collections.abc import Sequence
from concurrent.futures import Future
from threading import Thread
from typing import NamedTuple

from arena.errors import ArenaError
from arena.games import GameError, find_game, isolation
from arena.games.registry import EVERY_GAME, declared_games, kind_of, other_kinds, plays, provider
from arena.games.rules import Rules
from arena.rules import GAMES


class TriedGames(NamedTuple):
    games: list[Rules]
    untried: dict[str, str]
    """The reason, for each game that the bot names but that cannot be played here."""


def games_to_try(names: Sequence[str]) -> TriedGames:
    """Raises `InvalidInput` for a name that is no game's."""
    declared = declared_games(names)
    games: list[Rules] = [rules for rules in GAMES.values() if plays(declared, rules)]
    untried = {}
    others = [name for name in declared if name not in (EVERY_GAME, *GAMES)]
    kinds = other_kinds() if EVERY_GAME in declared else []
    for name in (*others, *(f"{kind}:{EVERY_GAME}" for kind in kinds)):
        try:
            games += _find_with_timeout(name)
        except GameError as error:
            if name in others:
                untried[name] = str(error)
    return TriedGames(list(dict.fromkeys(games)), untried)


def _find_with_timeout(name: str) -> list[Rules]:
    """Finding a game runs its code, which may never return."""
    found: Future[list[Rules]] = Future()

    def find() -> None:
        try:
            found.set_result([*map(find_game, provider(kind_of(name)).games_to_try(name))])
        except ArenaError as error:
            found.set_exception(error)

    Thread(target=find, daemon=True).start()
    try:
        return found.result(isolation.HANG_SECONDS)
    except TimeoutError:
        raise GameError(f"{name} was not loaded in {isolation.HANG_SECONDS} s") from None
