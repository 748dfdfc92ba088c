"""Whether an upload, as its trial timed it, can keep to the clocks of its bot's leagues."""

from statistics import fmean

from arena.errors import quoted
from arena.league.forecast import USUAL_DEALS, moves_in_a_deal
from arena.store import League, Store, Upload


async def warnings(store: Store, upload: Upload) -> list[str]:
    if not upload.pace:
        return []
    leagues = await store.leagues.entered_by(upload.bot)
    return [warning for league in leagues if (warning := _too_slow(upload, league))]


def _too_slow(upload: Upload, league: League) -> str:
    rules, clock = league.rules, league.conditions
    if not (pace := upload.pace.get(rules.base)):
        return ""
    *steps, slowest = pace
    move, bank = clock.move_ms / 1000, clock.bank_ms / 1000
    moves = min(USUAL_DEALS, rules.max_deals) * moves_in_a_deal(rules) / rules.seats
    overdraft = moves * fmean(max(seconds - move, 0) for seconds in steps)
    if max(overdraft, slowest - move) <= bank:
        return ""
    return (
        f"it is too slow for the league {quoted(league.name)}, which allows {move:g} s a move and "
        f"a bank of {bank:g} s a game: it took {fmean(steps):.2g} s a move and up to "
        f"{slowest:.2g} s, so it would run out of time"
    )
