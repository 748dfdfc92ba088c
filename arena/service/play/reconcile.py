"""Finding whatever a lost message, a dead process or an absent bot has left undone."""

from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Container
from contextlib import suppress
from itertools import combinations, islice
from math import comb

import structlog

from arena.errors import Unavailable
from arena.games import GameError
from arena.service.play.capacity import MOST_FAILURES, online
from arena.service.play.open_match import LeaseLost, OpenMatch, cost_of_absence
from arena.store import Bot, Fixture, Lease, Party, Season, Store, party_of
from arena.store.values import is_stand_in

log = structlog.get_logger()

_WALKOVERS_PER_TASK = 200
_PAGE = 500
CASUAL_ALLOWANCE_SECONDS = 60
"""The least time for which an interrupted casual match waits for a bot that is away."""


async def reconcile(store: Store, *, record_days: int = 0) -> bool:
    """Returns whether it stopped short, with more to do."""
    for address, matches in await store.referees.reap():
        log.warning("a referee is gone, and its matches wait again", at=address, matches=matches)
    for name, matches in await store.runners.reap():
        log.warning("a runner is gone, and its matches wait again", runner=name, matches=matches)
    await _set_aside_the_hopeless(store)

    seasons = [season for season in await store.seasons.due() if not season.halted]
    # The absence of the house's bot costs nothing, and so is not timed.
    owing = [
        (season, bots - {season.house})
        for season, bots in zip(seasons, await store.seasons.owing(seasons), strict=True)
    ]
    interrupted = [each for each in await store.casual.waiting() if each.begun]
    entrants = {each: await _entrants(store, each.fixture) for each in interrupted}

    referees = await store.referees.live()
    reachable = any(not referee.presence.draining for referee in referees)
    # An uploaded bot is never away: if it cannot play, that is for want of a runner.
    remote = {bot for _, bots in owing for bot in bots}.union(*entrants.values())
    remote.difference_update(await store.uploads.current())
    retired = {bot.id for bot in await store.bots.get_many(remote) if bot.retired}
    away = await store.absences.note(remote - online(referees) if reachable else ())
    now, more = await store.now(), False
    for season, bots in owing:
        allowance, running = season.allowance_ms / 1000, now - season.running_since
        overdue = {bot for bot in bots if min(away.get(bot, 0), running) > allowance}
        if overdue := overdue | (bots & {*retired, *season.withdrawn}):
            more |= await _walk_over(store, season, overdue)
    left = _WALKOVERS_PER_TASK
    for match, bots in entrants.items():
        absence_ms = (await store.seasons.terms_of(match.fixture)).conditions.absence_ms
        allowance = max(absence_ms / 1000, CASUAL_ALLOWANCE_SECONDS)
        if overdue := {bot for bot in bots if bot in retired or away.get(bot, 0) > allowance}:
            id, gave = match.fixture.match, match.gave_way
            await _forfeit(store, id, overdue, allowance, record_days=record_days, gave_way=gave)
            left -= 1
            if not left:
                return True
    return more


async def _entrants(store: Store, fixture: Fixture) -> set[str]:
    """Those that could be absent."""
    house = (await store.seasons.terms_of(fixture)).house
    return {bot for bot in fixture.bots if bot != house and not is_stand_in(bot)}


async def _set_aside_the_hopeless(store: Store) -> None:
    for suspect in await store.queue.suspects():
        if suspect.failures >= MOST_FAILURES:
            reason = f"it failed {suspect.failures} times running, at last alone: {suspect.reason}"
            await _set_aside(store, suspect.match, reason)


async def _set_aside(store: Store, match: str, reason: str) -> None:
    with suppress(LeaseLost):
        await (await OpenMatch.open(store, Lease(match, 0), saved=False)).set_aside(reason)
        log.error("match set aside", match=match, reason=reason)


async def _walk_over(store: Store, season: Season, overdue: set[str]) -> bool:
    left = _WALKOVERS_PER_TASK
    async for parties in _parties_with(store, season, overdue):
        wanted = dict.fromkeys(parties, left)
        for match, _ in await store.queue.heads(wanted, season=season.id, most=left):
            await _forfeit(store, match, overdue, season.allowance_ms / 1000, season.withdrawn)
            left -= 1
        if not left:
            return True
    return False


async def _parties_with(store: Store, season: Season, bots: set[str]) -> AsyncIterator[list[Party]]:
    """Pages of the parties in which the season may have one of these bots play.

    They are found by trying every combination, or by reading its fixtures if those are fewer.
    """
    others, written = season.field.per_match - 1, await store.seasons.written(season)
    if comb(len(season.bots) - 1, others) <= written:
        parties = (
            party_of(season.with_house((bot, *rest)))
            for bot in sorted(bots)
            for rest in combinations((each for each in season.bots if each != bot), others)
        )
        while page := list(islice(parties, _PAGE)):
            yield page
        return
    for end in range(written, 0, -_PAGE):  # Those that wait are the latest.
        fixtures = await store.seasons.fixtures(season.id, range(max(end - _PAGE, 0) + 1, end + 1))
        yield [party_of(each.bots) for each in fixtures if bots.intersection(each.bots)]


async def _forfeit(
    store: Store,
    match: str,
    overdue: Container[str],
    allowance: float,
    withdrawn: Container[str] = (),
    *,
    record_days: int = 0,
    gave_way: bool = False,
) -> None:
    try:
        opened = await OpenMatch.open(store, Lease(match, 0))
        absent = [player for player, bot in enumerate(opened.bots) if bot.id in overdue]
        bots, begun = [opened.bots[player] for player in absent], opened.attempts > 0
        cost = cost_of_absence(
            [bot.id for bot in bots], opened.agreed, begun=begun, gave_way=gave_way
        )
        if cost not in ("forfeit", "excused"):
            return
        reason = _why_absent(bots, allowance, withdrawn)
        if excused := cost == "excused":
            reason = f"it gave way to a season or a trial, and then {reason}"
        so_far = await opened.with_game(opened.match)
        outcome = await opened.off_the_loop(
            opened.outcome, so_far, opened.progress.now, absent, reason, excused=excused
        )
        await opened.finish(*outcome, keep_days=record_days)
        log.info("walkover", match=match, reason=reason)
    except LeaseLost:
        pass
    except Unavailable:
        raise
    except GameError as error:
        await _set_aside(store, match, str(error))
    except Exception as error:  # It would fail again each second, and stop all other work.
        log.exception("walkover failed", match=match)
        await _set_aside(store, match, f"its walkover failed with {type(error).__name__}")


def _why_absent(bots: Collection[Bot], allowance: float, withdrawn: Container[str]) -> str:
    failings = defaultdict(list)
    for bot in bots:
        if bot.id in withdrawn:
            failings["withdrew"].append(bot.name)
        elif bot.retired:
            failings["retired"].append(bot.name)
        else:
            failings[f"did not turn up within {allowance:g} s"].append(bot.name)
    return "; ".join(f"{' and '.join(names)} {what}" for what, names in failings.items())
