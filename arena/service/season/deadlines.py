"""Which upload of each bot counts in a season that has a deadline.

It follows from when each was received, so it is the same however late it is worked out.
"""

from collections.abc import Sequence
from typing import NamedTuple

from arena.store import Bot, Season, Store, Upload
from arena.store.values import SeasonEntry


class Freeze(NamedTuple):
    entries: dict[str, SeasonEntry]
    trials: int
    """Those that have not ended, and could change an entry."""


async def freeze(store: Store, season: Season, bots: Sequence[Bot]) -> Freeze:
    """The entries as they stand, which before a bot's deadline may yet change."""
    versions = await store.uploads.versions_of_many([bot.id for bot in bots])
    entries, trials = {}, 0
    for bot in bots:
        in_time = _in_time(versions[bot.id], season.deadline_of(bot.id))
        entries[bot.id] = _entry(season, bot, versions[bot.id], in_time)
        standing = [upload for _, upload in in_time if upload.state != "failed"]
        trials += bool(standing and standing[-1].on_trial)
    return Freeze(entries, trials)


def _in_time(uploads: Sequence[Upload], deadline: float) -> list[tuple[float, Upload]]:
    """Each time that one was submitted or rolled back to, in order."""
    choices = [(time, upload) for upload in uploads for time in upload.times if time <= deadline]
    return sorted(choices, key=lambda choice: choice[0])


def _entry(
    season: Season, bot: Bot, uploads: Sequence[Upload], in_time: Sequence[tuple[float, Upload]]
) -> SeasonEntry:
    unable, barred = f"it does not play {season.rules.base}", "it was retired" * bot.retired
    if passed := [(time, upload) for time, upload in in_time if upload.state == "passed"]:
        time, upload = passed[-1]
        plays = not upload.games or season.rules.base in upload.games
        return SeasonEntry(upload.hash, time, barred or ("" if plays else unable))
    if not season.uploads_only and all(upload.state == "failed" for upload in uploads):
        return SeasonEntry(left_out=barred or ("" if bot.plays(season.rules) else unable))
    if any(upload.on_trial for _, upload in in_time):
        return SeasonEntry(left_out="its trial has not ended")
    if in_time:
        return SeasonEntry(left_out="no upload in time passed its trial")
    return SeasonEntry(left_out="it was submitted late" if uploads else "nothing was submitted")
