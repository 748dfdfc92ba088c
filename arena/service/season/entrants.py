"""Who plays in a season, with which upload, and in what order of seeds.

The upload that counts follows from when each was received, so it is the same however late it is
worked out.
"""

import secrets
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from msgspec.structs import replace

from arena.errors import OverLimit, Refused, quoted
from arena.games.registry import plays
from arena.league.formats import Divisions, Gauntlet
from arena.limits import limits
from arena.service import leagues
from arena.service.rating import ratings
from arena.service.season.history import read_history
from arena.store import MOST_FIXTURES, Bot, Season, Store, Upload
from arena.store.values import SeasonEntry

RETIRED = "it was retired"


async def expected(store: Store, season: Season) -> list[Bot]:
    """Those who may yet play in a season that has not begun."""
    return await store.bots.get_many(await expected_ids(store, season))


async def expected_ids(store: Store, season: Season) -> list[str]:
    ids = season.named
    if not ids:
        members = await store.leagues.entrants(await store.leagues.get(season.league))
        gone = (await store.seasons.get(season.follows)).withdrawn if season.follows else {}
        ids = tuple(bot for bot in members if bot not in gone)
    ids = tuple(dict.fromkeys((*season.challengers, *ids)))
    return [bot for bot in ids if bot != season.house and bot not in season.withdrawn]


async def begun(store: Store, season: Season, now: float) -> Season:
    """The season as it would be if it began now. Refused, with the reason, if it cannot yet."""
    bots = await expected(store, season)
    if season.deadline is None:
        league = replace(await store.leagues.get(season.league), uploads_only=season.uploads_only)
        bots = await leagues.those_who_can_play(store, league, bots)
    else:
        # Arrivals are checked before trials, since each arrival turns into a trial.
        last = max(season.deadline, *season.extensions.values(), 0)
        if await store.arrivals.count(last):
            raise Refused("an upload that came in time is still being unpacked")
        entries, trials = await freeze(store, season, bots)
        if trials:
            raise Refused(f"uploads that came in time are still on trial ({trials:,} of them)")
        bots = [bot for bot in bots if not entries[bot.id].left_out]
        season = replace(season, entries=entries)
    return replace(await seeded(store, season, bots), running_since=now)


async def seeded(store: Store, season: Season, bots: Sequence[Bot]) -> Season:
    """The season with these entrants, if its format can be played by them."""
    ids, format = await _in_order(store, season, bots), season.format
    if season.follows and isinstance(format, Divisions):
        last = await store.seasons.get(season.follows)
        report = last.format.report(last.field, await read_history(store, last))
        format, ids = format.following(report, ids, season.field.per_match)
    if season.challengers and isinstance(format, Gauntlet):
        if not (challengers := [bot for bot in season.challengers if bot in ids]):
            raise Refused("none of its challengers can play")
        format, ids = format.led_by(challengers, ids)
    season = replace(season, format=format, bots=ids)
    if season.uploads_only and len(ids) < (least := season.field.per_match):
        raise Refused(
            f"a season of {season.rules.name} needs at least {least} uploaded bots, not {len(ids)}"
        )
    format.check(season.field)
    if (fixtures := format.most(season.field)) > (most := min(limits().fixtures, MOST_FIXTURES)):
        raise OverLimit(f"a season has at most {most:,} fixtures, not {fixtures:,}")
    if season.seating == "mixed":
        _check_owners(bots)
    return season


async def _in_order(store: Store, season: Season, given: Sequence[Bot]) -> tuple[str, ...]:
    bots = list(given)
    if season.seeding == "random":
        Random(secrets.randbits(128)).shuffle(bots)
    elif season.seeding == "rating":
        ladder = await ratings.ladder(store, await store.leagues.name(season.league))
        places = {rung.bot: at for at, rung in enumerate(ladder.rungs)}
        bots.sort(key=lambda bot: places.get(bot.name, len(places)))
    return tuple(bot.id for bot in bots)


def _check_owners(bots: Sequence[Bot]) -> None:
    first_of: dict[str, Bot] = {}
    for bot in bots:
        if bot.owner and (other := first_of.setdefault(bot.owner, bot)) is not bot:
            raise Refused(
                f"{quoted(other.name)} and {quoted(bot.name)} have the same owner, and with mixed "
                "seating could share their cards: leave one of them out"
            )


class Freeze(NamedTuple):
    entries: dict[str, SeasonEntry]
    trials: int
    """Those that have not ended, and could change an entry."""


async def freeze(store: Store, season: Season, bots: Sequence[Bot]) -> Freeze:
    """The entries as they stand, which before a bot's deadline may yet change."""
    versions = await store.uploads.versions_of_many([bot.id for bot in bots])
    entries, trials = {}, 0
    for bot in bots:
        deadline = season.deadline_of(bot.id)
        entries[bot.id], on_trial = entry_by(season, bot, versions[bot.id], deadline)
        trials += on_trial
    return Freeze(entries, trials)


def entry_by(
    season: Season, bot: Bot, uploads: Sequence[Upload], deadline: float
) -> tuple[SeasonEntry, bool]:
    """The bot's entry at that deadline, and whether a trial that has not ended could change it."""
    in_time = _in_time(uploads, deadline)
    standing = [upload for _, upload in in_time if upload.state != "failed"]
    return _entry(season, bot, uploads, in_time), bool(standing and standing[-1].on_trial)


def _in_time(uploads: Sequence[Upload], deadline: float) -> list[tuple[float, Upload]]:
    """Each time that one was submitted or rolled back to, in order."""
    choices = [(time, upload) for upload in uploads for time in upload.times if time <= deadline]
    return sorted(choices, key=lambda choice: choice[0])


def _entry(
    season: Season, bot: Bot, uploads: Sequence[Upload], in_time: Sequence[tuple[float, Upload]]
) -> SeasonEntry:
    unable, barred = f"it does not play {season.rules.base}", RETIRED if bot.retired else ""
    if passed := [(time, upload) for time, upload in in_time if upload.state == "passed"]:
        time, upload = passed[-1]
        able = plays(upload.games, season.rules)
        return SeasonEntry(upload.hash, time, barred or ("" if able else unable))
    if not season.uploads_only and all(upload.state == "failed" for upload in uploads):
        return SeasonEntry(left_out=barred or ("" if bot.plays(season.rules) else unable))
    if any(upload.on_trial for _, upload in in_time):
        return SeasonEntry(left_out="its trial has not ended")
    if in_time:
        return SeasonEntry(left_out="no upload in time passed its trial")
    return SeasonEntry(left_out="it was submitted late" if uploads else "nothing was submitted")
