"""One match as the commands print it, with its games and faults."""

from typing import TYPE_CHECKING

from arena.cli.output import out, print_table
from arena.cli.words import duration, word

if TYPE_CHECKING:
    from arena.v1.matches_pb2 import Match, MatchGame


def has_result(match: "Match") -> bool:
    return any(player.won or player.drawn or player.lost for player in match.players)


def state_of(match: "Match") -> str:
    state = word(match, "state")
    return "walkover" if state == "finished" and match.walkover else state


def print_match(match: "Match") -> None:
    occasion = "a challenge" if match.challenge else "on the ladder"
    if match.season:
        occasion = f"round {match.round} of season {match.season}"
    out.print(f"Match {match.id}, {occasion}, in league {match.league}", style="bold")
    reason = f": {match.reason}" if match.reason else "."
    out.print(f"{state_of(match).capitalize()}{reason}")
    for fact, words in (
        (match.replays, "It takes the place of match {}."),
        (match.replayed_as, "Match {} takes its place."),
        (match.house, "Both bots are partnered by {}."),
    ):
        if fact:
            out.print(words.format(fact))
    if not has_result(match):
        out.print(f"Bots: {', '.join(player.bot for player in match.players)}")
        return
    out.print()
    print_table(
        ["Bot", "Version", ">Won", ">Drawn", ">Lost", ">Faults"],
        [(p.bot, p.version, p.won, p.drawn, p.lost, p.faults) for p in match.players],
    )
    _print_games(match)
    _print_faults(match)
    if match.given_back_ms:
        out.print(
            f"\nIts referee stalled for {match.given_back_ms / 1000:,.2f} s in all, which was "
            "given back to whichever bot was to move."
        )
    if match.digest:
        out.print(f"\nDigest {match.digest}")


def _print_games(match: "Match") -> None:
    if not match.games:
        return
    bots = [player.bot for player in match.players]
    out.print()
    print_table(
        [">Game", *(f">{bot}" for bot in bots), ">Deals", "Result"],
        [
            (number, *(game.scores or [""] * len(bots)), game.deals, _result(game, bots))
            for number, game in enumerate(match.games, 1)
        ],
    )


def _result(game: "MatchGame", bots: list[str]) -> str:
    first = [bot for bot, place in zip(bots, game.places, strict=True) if place == 1]
    # Four bots play in pairs, so there two winners are no draw.
    drawn = len(first) == 4 if len(bots) == 4 else len(first) > 1
    outcome = f"{'drawn' if drawn else 'won'} by {', '.join(first) or 'nobody'}"
    notes = (outcome, game.forfeit, "" if game.rated else "not rated")
    return "; ".join(filter(None, notes))


def _print_faults(match: "Match") -> None:
    if not match.faults:
        return
    out.print("\nFaults", style="bold")
    for fault in match.faults:
        answer = f", answering {fault.answer!r}" if fault.answer else ""
        out.print(
            f"{fault.bot}, game {fault.game}, deal {fault.deal}, seat {fault.seat}: "
            f"{word(fault, 'kind')} after {duration(fault.charged_ms)}{answer}: "
            f"{fault.reason}"
        )
    if (more := sum(player.faults for player in match.players) - len(match.faults)) > 0:
        out.print(f"and {more:,} more, which are in the record")
