"""`arena token`."""

from typing import Annotated

import typer

from arena.cli.operating.on_store import Data, on_the_store
from arena.cli.options import Course, connect
from arena.cli.output import Json, err, out, print_json, print_result, print_token
from arena.cli.people.login import holder_in_words
from arena.errors import Unavailable
from arena.words import so_many

app = typer.Typer()

Bot = Annotated[str | None, typer.Option("--bot", metavar="NAME", help="That bot's.")]
Owner = Annotated[str | None, typer.Option("--owner", metavar="NAME", help="That owner's.")]
Person = Annotated[
    str | None,
    typer.Option("--person", metavar="WHO", help="That person's: an e-mail address, id or name."),
]
Organiser = Annotated[bool, typer.Option("--organiser", help="The organiser's.")]


@app.command()
def rotate(
    bot: Bot = None,
    owner: Owner = None,
    person: Person = None,
    course: Course = None,
    organiser: Organiser = False,
    as_json: Json = False,
) -> None:
    """Make a new token and revoke its holder's others: your own, unless a holder is named.

    Example: arena token rotate --bot ada
    """
    from arena.client.logins import replace_token

    with connect() as client:
        me = client.whoami().holder
        made = client.create_token(
            bot=bot, owner=owner, person=person, course=course or "", organiser=organiser
        )
        path = client.endpoint.kept_in if made.holder == me else None
        # The new token is safe before any is revoked, so a lost reply locks nobody out.
        if path:
            replace_token(path, made.token)
        if as_json:
            print_json({"token": made.token})
        elif path:
            out.print(f"The new token of {holder_in_words(me)} is in {path}")
        else:
            holder = holder_in_words(made.holder)
            print_token(f"The new token of {holder}, shown only this once:", made.token)
        try:
            revoked = client.revoke_tokens(
                bot=bot,
                owner=owner,
                person=person,
                course=course or "",
                organiser=organiser,
                keep=made.token,
                in_data_folder=bool(path and client.endpoint.folder),
            )
        except Unavailable:
            raise Unavailable(
                "the new token works, but the arena did not say that it has revoked the old: "
                "rotate again, with the new token if it is your own"
            ) from None
    if not as_json:
        out.print(f"Revoked {so_many(revoked, 'older token')}.")


@app.command()
def revoke(
    bot: Bot = None,
    owner: Owner = None,
    person: Person = None,
    course: Course = None,
    organiser: Organiser = False,
    others: Annotated[
        bool, typer.Option("--others", help="Your own, but for the one that is in use here.")
    ] = False,
    with_bots: Annotated[
        bool, typer.Option("--with-bots", help="For an owner: their bots' tokens too.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Revoke all of a holder's tokens, and end their open streams. Rotating gives a new one.

    Example: arena token revoke --owner "Team Dix" --with-bots
    """
    if (bot is not None) + (owner is not None) + (person is not None) + organiser + others != 1:
        raise typer.BadParameter("give one of --bot, --owner, --person, --organiser and --others")
    with connect() as client:
        keep = client.endpoint.token if others else ""
        revoked = client.revoke_tokens(
            bot=bot,
            owner=owner,
            person=person,
            course=course or "",
            organiser=organiser,
            keep=keep,
            with_bots=with_bots,
        )
    print_result({"revoked": revoked}, f"Revoked {so_many(revoked, 'token')}.", as_json)
    if organiser:
        err.print("For a new one, run `arena token organiser`, or start `arena up` again.")


@app.command()
def organiser(data: Data = None, as_json: Json = False) -> None:
    """Make a token for the organiser, straight in Redis. It needs no token itself.

    Example: ARENA_REDIS_URL=redis://store:6379 arena token organiser
    """
    from arena.service.setup import appoint_organiser

    made = on_the_store(data, appoint_organiser)
    print_result({"token": made}, made, as_json)
