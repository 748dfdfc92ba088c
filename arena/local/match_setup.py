"""What every local run begins with: a game, a seed, terms and seats."""

import secrets
from collections.abc import Iterable

from arena.files.house_rules import load_rules
from arena.games.rules import Rules
from arena.local.named_bots import BotInfo
from arena.match import LOCAL_MATCH, Conditions, Player, Terms
from arena.sdk import Sitting

DEFAULT_CONDITIONS = Conditions()


def rules_of(game: str | Rules) -> Rules:
    return load_rules(game) if isinstance(game, str) else game


def new_seed() -> int:
    """One that is short enough to type."""
    return secrets.randbelow(10**9)


def terms_for(
    bots: Iterable[BotInfo],
    rules: Rules,
    games: int,
    conditions: Conditions,
    mirrored: bool = False,
) -> Terms:
    """Raises if a bot does not play that game, or the numbers do not suit it."""
    players = []
    for bot in bots:
        bot.check_plays(rules)
        players.append(Player(bot.name, bot.version))
    return Terms(LOCAL_MATCH, rules, tuple(players), games, conditions, mirrored)


def sitting_at(terms: Terms, game: int, seat: int) -> Sitting:
    names, you = tuple(player.name for player in terms.players), terms.lineup(game)[seat]
    return Sitting(terms.match, game, seat, terms.rules, terms.conditions, names, you)


def points_text(rules: Rules, points: float, error: float | None = None) -> str:
    digits = 1 if rules.has_deals else 3  # Many games score only a win and a loss.
    return f"{points:+z.{digits}f}" + ("" if error is None else f" ± {error:.{digits}f}")
