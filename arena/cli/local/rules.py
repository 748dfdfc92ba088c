"""`arena rules`: the games, their rules, and what a hand melds."""

from collections import Counter
from dataclasses import asdict
from typing import Annotated, Any

import typer

from arena.cli.options import Game, GameArgument, as_usage
from arena.cli.output import Json, out, print_json, print_table

app = typer.Typer()


@app.command("list")
def list_games(as_json: Json = False) -> None:
    """List the Pinochle games, and any others that are installed.

    Example: arena rules list
    """
    from arena.games.registry import other_games
    from arena.rules import GAMES
    from arena.rules.describe import players

    if as_json:
        print_json([asdict(rules) for rules in GAMES.values()])
        return
    print_table(
        ["Game", "Players", ">Cards", ">Talon", "Trump from", ">Target"],
        [
            (name, players(r), len(r.pack), r.talon_size, r.trump_from.replace("-", " "), r.target)
            for name, r in GAMES.items()
        ],
    )
    for kind, names in other_games().items():
        out.print(f"\n{kind}", style="bold")
        out.print(names, soft_wrap=False, width=100)


@app.command()
def show(game: GameArgument, as_json: Json = False) -> None:
    """Print a game's rules. For house rules, this is also the way to check the file.

    Example: arena rules show double-deck
    """
    from arena.files.house_rules import load_rules
    from arena.rules import Ruleset
    from arena.rules.describe import describe, meld_values

    rules = load_rules(game)
    if not isinstance(rules, Ruleset):
        _show_other(rules, as_json)
        return
    if as_json:
        print_json({**asdict(rules), "description": describe(rules)})
        return
    origin = "" if rules.name == rules.base else f" (house rules for {rules.base})"
    out.print(rules.name + origin, style="bold")
    for title, paragraph in describe(rules).items():
        out.print(f"\n{title}", style="bold")
        out.print(paragraph, soft_wrap=False, width=100)
    out.print()
    print_table(
        ["Meld", *(">Single", ">Double", ">Triple", ">Quadruple")[: rules.copies]],
        [(name, *values) for name, values in meld_values(rules).items()],
    )
    out.print()
    print_table(
        ["Taken in a trick", ">Points"],
        [(name.replace("_", " "), n) for name, n in asdict(rules.card_values).items() if n],
    )


def _show_other(rules: Any, as_json: bool) -> None:
    from arena.games.registry import provider

    about = provider(rules.kind).about(rules)
    if as_json:
        print_json({**asdict(rules), "description": {"About": about}})
        return
    out.print(rules.name, style="bold")
    out.print(f"\n{about}\n" if about else "", soft_wrap=False, width=100)
    print_table(["Rule", "Value"], rules.facts().items())


@app.command()
def check(
    game: GameArgument,
    games: Annotated[int, typer.Option(min=1, metavar="N", help="The most games to play.")] = 200,
    seconds: Annotated[
        float, typer.Option(min=0, metavar="N", help="Begin no game after N seconds.")
    ] = 20,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed gives the same games.")] = 0,
    as_json: Json = False,
) -> None:
    """Play a game at random, and report what breaks the contract for games.

    The exit status is 1 if anything does.

    Example: arena rules check openspiel:connect_four
    """
    from arena.files.house_rules import load_rules
    from arena.games.contract import check_game

    found = check_game(rules := load_rules(game), games, seconds, seed)
    if as_json:
        print_json({"game": rules.name, **asdict(found)})
    elif found.problem:
        out.print(f"In game {found.games} of seed {seed}, {found.problem}")
        out.print(f"The moves so far: {', '.join(found.last_moves) or 'none'}")
    else:
        out.print(
            f"{rules.name} kept the contract in {found.games:,} games, {found.moves:,} moves."
        )
    raise typer.Exit(1 if found.problem else 0)


@app.command()
def meld(
    hand: Annotated[
        list[str], typer.Argument(metavar="CARD...", help="Cards, such as AS TS KS or 10h,q♠.")
    ],
    trump: Annotated[str, typer.Option(metavar="SUIT", help="S, H, D or C.")],
    game: Game = "partnership",
    as_json: Json = False,
) -> None:
    """Explain what a hand scores in melds.

    Example: arena rules meld "AS TS KS QS JS 9S" --trump S
    """
    from arena.files.house_rules import load_rules
    from arena.rules import Ruleset, cards, score_meld, suit

    if not isinstance(rules := load_rules(game), Ruleset):
        raise typer.BadParameter(f"only Pinochle has melds, and {rules.name} is another game")
    with as_usage():
        held, trumps = cards(" ".join(hand)), suit(trump)
    if not held:
        raise typer.BadParameter('the hand has no cards: write one such as "AS TS KS QS JS"')
    for card, count in Counter(held).items():
        if count > (most := rules.pack.count(card)):
            raise typer.BadParameter(
                f"the hand has {count} of {card}, but the pack of {rules.name} has {most}"
            )
    score = score_meld(rules, held, trumps)
    if as_json:
        print_json({"points": score.points, "melds": [each._asdict() for each in score.melds]})
        return
    rows = [(each.name, " ".join(each.cards), each.points) for each in score.melds]
    print_table(["Meld", "Cards", ">Points"], [*rows, ("total", "", score.points)])
    if rules.talon_size:
        out.print(f"That is all at once; in {rules.name}, melds are announced one a trick.")
