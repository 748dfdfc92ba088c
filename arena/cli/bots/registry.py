"""`arena bot register`, `arena bot rename` and `arena bot list`."""

from dataclasses import replace
from typing import Annotated

import typer

from arena.cli.options import NewName, command, connect, read_names
from arena.cli.output import Json, out, print_json, print_list, print_result, print_token

app = typer.Typer()


@app.command()
def register(
    name: NewName,
    games: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B",
            help="The games that it plays; * for every game.",
            show_default="all of Pinochle",
        ),
    ] = None,
    owner: Annotated[
        str, typer.Option(metavar="NAME", help="As the organiser: whose bot it is to be.")
    ] = "",
    as_json: Json = False,
) -> None:
    """Register a bot, and print its token.

    Example: arena bot register ada --games partnership,standard
    """
    played = read_names(games, "--games")
    with connect() as client:
        bot = client.register(name, games=played, owner=owner)
    if as_json:
        print_json(bot)
        return
    variables = replace(client.endpoint, token=bot.token).variables
    print_token(f"Registered {bot.name}. Keep its token, which is shown only this once:", bot.token)
    out.print("Run it, with your own file or a sample such as `greedy` in place of my_bot.py:\n")
    out.print(f"  {command('bot run my_bot.py', variables=variables)}")


@app.command()
def rename(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="Its present name.")],
    name: NewName,
    as_json: Json = False,
) -> None:
    """As the organiser, rename a bot. It keeps its tokens, uploads and results.

    Example: arena bot rename rude-name high-card
    """
    with connect() as client:
        name = client.rename_bot(bot, name)
    print_result({"name": name}, f"It is now {name}. Past records keep its old name.", as_json)


@app.command("list")
def list_bots(as_json: Json = False) -> None:
    """List the bots, and say which are online.

    Example: arena bot list
    """
    with connect() as client:
        bots = client.bots()
    rows = [
        (
            bot.name,
            "retired" if bot.retired else "yes" if bot.online else "no",
            bot.version,
            ", ".join(bot.games) or "Pinochle",
        )
        for bot in bots
    ]
    if_none = f"No bots yet. Register one: {command('bot register NAME')}"
    print_list(bots, ["Bot", "Online", "Version", "Games"], rows, if_none, as_json)
