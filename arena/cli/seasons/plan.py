"""What `arena season create --dry-run` prints."""

from typing import TYPE_CHECKING

from arena.cli.output import out, print_json, print_table
from arena.cli.words import so_many

if TYPE_CHECKING:
    from arena.v1.seasons_pb2 import GetSeasonPlanResponse

_UNITS = (("days", 86_400), ("hours", 3600), ("minutes", 60))


def print_plan(answer: "GetSeasonPlanResponse", as_json: bool) -> None:
    from datetime import UTC, datetime

    from arena.wire.formats import format_from_wire

    season, plan = answer.season, answer.plan
    if as_json:
        print_json(answer)
        return
    out.print(f"Season {season.name}, in league {season.league}: a dry run", style="bold")
    most = f" (at most {plan.most_fixtures:,})" if plan.most_fixtures > plan.fixtures else ""
    out.print(
        f"{format_from_wire(season.format).title.capitalize()}: {so_many(len(plan.seeds), 'bot')}, "
        f"{so_many(plan.fixtures, 'fixture')}{most}, {so_many(season.games, 'game')} each."
    )
    for key, moment in (("Deadline", season.deadline), ("Start", season.start)):
        if moment:
            out.print(f"{key}: {datetime.fromtimestamp(moment, UTC):%A %Y-%m-%d %H:%M} UTC.")
    out.print()
    print_table([">Round", "Bots"], [(each.round, ", ".join(each.bots)) for each in plan.first])
    if more := plan.fixtures - len(plan.first):
        out.print(f"and {more:,} more.")

    source = "a default, as the league has no recent results"
    if plan.games_measured:
        source = f"the mean of the league's last {so_many(plan.games_measured, 'game')}"
    out.print(
        f"\nLikely: {_about(plan.likely_ms)}, with "
        f"{so_many(plan.at_once, 'match', 'matches')} at once and "
        f"{plan.game_ms / 1000:.3g} s a game ({source}).\n"
        f"At worst: {_about(plan.worst_ms)}, if every bot uses all of its clock.\n"
        f"Ratings: about ±{plan.elo_error:.0f} Elo (95%), "
        f"from a typical bot's {so_many(plan.games_each, 'game')}."
    )
    for assumption in plan.assumptions:
        out.print(assumption, style="yellow")
    out.print("Nothing was stored.")


def _about(ms: int) -> str:
    seconds = ms / 1000
    for unit, size in _UNITS:
        if seconds >= 2 * size:
            return f"{seconds / size:,.{1 if seconds < 10 * size else 0}f} {unit}"
    return so_many(max(1, round(seconds)), "second")
