"""Which bots the ladder may give a match, and why not the others."""

from collections.abc import Sequence
from math import ceil

from arena.errors import Refused
from arena.match import settings_of
from arena.service import leagues
from arena.service.play.capacity import Capacity
from arena.service.play.placement import keep_for_seasons
from arena.store import Bot, League, Store
from arena.store.casual import LadderAccounts
from arena.store.values import FixtureTerms
from arena.units import DAY_SECONDS
from arena.v1 import matches_pb2
from arena.wire.choices import choice_to_wire

_MOST_MISSES = 2
BUDGETS_A_DAY = 10
"""Each version has a budget of its own, but a new label costs nothing to declare."""
_GAMES_A_SIDE = 2


def casual_terms(league: League, games: int = 0, *, rated: bool = True) -> FixtureTerms:
    """By default a match is short, so that a season never waits long for its bots."""
    if not games:
        whole = league.games_in_a_set
        games = _GAMES_A_SIDE * league.rules.sides
        games = whole * ceil((min(games, league.daily_games) if rated else games) / whole)
    return FixtureTerms(league.id, games, league.house, rated=rated, **settings_of(league))


def is_paused(bot: Bot, accounts: LadderAccounts, capacity: Capacity) -> bool:
    return accounts.misses[bot.id] >= _MOST_MISSES and bot.id not in capacity.uploaded


def overspent(bot: Bot, accounts: LadderAccounts, league: League, games: int) -> str:
    """Why a match of so many games would be too long, if it would. A day's first never is."""
    if bot.is_sample:
        return ""
    spent, in_all = accounts.spent[bot.id], accounts.spent_in_all[bot.id]
    if in_all and in_all + games > (most := BUDGETS_A_DAY * league.daily_games):
        return f"its versions share at most {most:,} games a day; there are more at 00:00 UTC"
    if spent and spent + games > league.daily_games:
        return "it has had today's games; there are more at 00:00 UTC, or for a new version"
    return ""


async def report(store: Store, bots: Sequence[Bot]) -> list[matches_pb2.Availability]:
    """For each bot, in each league that it has entered."""
    capacity, now, reports = await Capacity.read(store), await store.now(), []
    idle = set(capacity.free())
    await keep_for_seasons(store, capacity)
    kept = idle.difference(capacity.free())
    for league in await store.leagues.all():
        entrants = set(await store.leagues.entrants(league))
        for bot in (each for each in bots if each.id in entrants):
            accounts = await store.casual.accounts(league.id, [bot], now)
            obstacle = await _obstacle(store, league, bot, accounts, capacity)
            state, reason = obstacle or await _activity(store, league, bot, capacity, kept)
            reports.append(
                matches_pb2.Availability(
                    bot=bot.name,
                    league=league.name,
                    state=choice_to_wire(matches_pb2.LadderState, state),
                    reason=reason,
                    games_today=accounts.spent[bot.id],
                    daily_games=0 if bot.is_sample else league.daily_games,
                    renewal=(now // DAY_SECONDS + 1) * DAY_SECONDS,
                )
            )
    return reports


async def _obstacle(
    store: Store, league: League, bot: Bot, accounts: LadderAccounts, capacity: Capacity
) -> tuple[str, str] | None:
    """The state and the reason of a bot that can be given no match."""
    if await store.casual.switched_off(await store.now()):
        return "off", "the organiser has switched matchmaking off in all leagues"
    if not league.matchmaking:
        return "off", "the league has no matchmaking"
    try:
        await leagues.check_they_can_play(store, league, [bot])
    except Refused as refusal:
        return "barred", str(refusal)
    if bot.id not in capacity.present:
        return "away", "it is not connected"
    if is_paused(bot, accounts, capacity):
        return "paused", f"it was not ready for {_MOST_MISSES} matches running: connect it again"
    if why := overspent(bot, accounts, league, casual_terms(league).games):
        return "spent", why
    return None


async def _activity(
    store: Store, league: League, bot: Bot, capacity: Capacity, kept: set[str]
) -> tuple[str, str]:
    """Those of a bot that can. Some bots are `kept` for seasons."""
    if (await store.queue.tables_taken([bot.id]))[bot.id]:
        return "playing", "it is in a match"
    if bot.id in kept:
        return "waiting", "it is kept free for a season"
    if bot.id in capacity.uploaded and not capacity.slots:
        return "waiting", "no runner has a slot free"
    if bot.is_sample:
        return "waiting", "a sample bot plays only when an entrant needs an opponent"
    if league.house and league.house not in capacity.free():
        return "waiting", "the house's bot has no table free"
    others = league.entrants_in_a_match - 1
    wanted = "an opponent" if others == 1 else f"{others} other bots"
    if bot.owner and not may_share_owner(league):
        wanted += " of another owner"
    return "waiting", f"it needs {wanted}"


def may_share_owner(league: League) -> bool:
    """With mixed seating, two bots of one owner could share their cards."""
    return league.same_owner and league.seating != "mixed"
