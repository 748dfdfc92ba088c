"""Checking a league's settings, and changing them."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import asdict, replace

from arena.errors import InvalidInput, Refused, quoted
from arena.league.points import cost_of_a_forfeit
from arena.match import Conditions, Seating
from arena.samples import samples
from arena.store import League, Store
from arena.v1 import leagues_pb2
from arena.wire.choices import choice_from_wire


async def read_settings(
    store: Store, league: League, settings: leagues_pb2.LeagueSettings
) -> Callable[[League], League]:
    """The change that the settings make to a league."""
    given = {field.name: value for field, value in settings.ListFields()}
    clock = {name: given.pop(name) for name in Conditions.__struct_fields__ if name in given}
    if entry := choice_from_wire(leagues_pb2.Entry, given.pop("entry", 0)):
        given["open"] = entry == "open"
    if admit := choice_from_wire(leagues_pb2.Admit, given.pop("admit", 0)):
        given["uploads_only"] = admit == "uploads"
    if rank_by := choice_from_wire(leagues_pb2.RankBy, given.pop("rank_by", 0)):
        given["rank_by"] = rank_by
    if rank_by == "points":
        cost_of_a_forfeit(league.rules)
        given["keeps_points"] = True
    if given.keys() & {"seating", "house"}:
        seating = choice_from_wire(leagues_pb2.Seating, settings.seating)
        seated = await with_seating(store, league, seating, settings.house)
        given["seating"], given["house"] = seated.seating, seated.house
    if settings.anchor:
        given["anchor"] = (await store.bots.named(settings.anchor)).id
    return partial(_changed, clock=clock, given=given)


async def with_seating(store: Store, league: League, seating: Seating | None, house: str) -> League:
    """The league with the seating and the house's bot that were asked for, if any were."""
    league = replace(league, seating=seating or league.seating)
    league.check_seating()
    if league.seating != "house":
        if house:
            raise InvalidInput(f"a house bot needs house seating, and this is {league.seating}")
        return replace(league, house="")
    if league.house and not house:
        return league
    bot = await store.bots.named(house or league.rules.default_bot)
    if not bot.is_sample:
        raise Refused(
            f"the house bot sits on both sides, so it must be one of the arena's sample bots "
            f"({', '.join(samples())}), which {quoted(bot.name)} is not"
        )
    if not bot.plays(league.rules):
        raise Refused(f"{bot.name} does not play {league.rules.base}, so cannot be its house bot")
    return replace(league, house=bot.id)


def _changed(league: League, clock: dict[str, int], given: dict[str, Any]) -> League:
    conditions = Conditions(**asdict(league.conditions) | clock)
    league = replace(league, conditions=conditions, **given)
    if league.mirrored and not league.uploads_only:
        raise InvalidInput(
            "a league can be mirrored only if it admits only uploads, since a remote bot could "
            "remember the cards: give --admit uploads or --no-mirrored"
        )
    if league.luck and not league.rules.has_luck:
        why = "cannot say what its chance is worth" if league.rules.has_chance else "has no chance"
        raise InvalidInput(f"{league.rules.name} {why}, so no luck can be taken out: drop --luck")
    if league.course and (league.open or not league.private):
        raise InvalidInput("the league of a course is always private, and closed to outsiders")
    if league.daily_games < 1:
        raise InvalidInput("a bot has at least one game a day; for none, give --no-matchmaking")
    return league
