"""What `play`, `compare` and `check` all begin with: a game, a seed and a match's terms."""

import secrets
from collections.abc import Iterable

from arena.files import load_rules
from arena.local.entries import Introduction
from arena.match import Conditions, Player, Terms
from arena.rules import Ruleset

DEFAULT_GAME = "partnership"
DEFAULT_CONDITIONS = Conditions()


def rules_of(game: str | Ruleset) -> Ruleset:
    return load_rules(game) if isinstance(game, str) else game


def new_seed() -> int:
    """One that is short enough to type."""
    return secrets.randbelow(10**9)


def terms_for(
    bots: Iterable[Introduction],
    rules: Ruleset,
    games: int,
    conditions: Conditions,
    mirrored: bool = False,
) -> Terms:
    """Raises if a bot does not play that game, or the numbers do not suit it."""
    players = []
    for bot in bots:
        bot.check_plays(rules)
        players.append(Player(bot.name, bot.version))
    return Terms("local", rules, tuple(players), games, conditions, mirrored)
