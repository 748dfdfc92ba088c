"""`arena owner`: the organiser's commands about owners."""

from itertools import islice
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from arena.cli.options import NewName, Yes, command, confirm, connect
from arena.cli.output import (
    Json,
    out,
    print_json,
    print_list,
    print_result,
    print_table,
    print_token,
    word,
)
from arena.errors import quoted
from arena.links import sign_in_link, sign_up_link
from arena.wire.times import moment
from arena.words import so_many

if TYPE_CHECKING:
    from arena.v1.owners_pb2 import Owner

app = typer.Typer()

Name = Annotated[str, typer.Argument(metavar="NAME", help="The owner's name.")]

_MODES = {
    "closed": "closed: the organiser adds owners",
    "invitation": "by invitation code",
    "open": "open to anyone",
}


@app.command()
def add(
    name: NewName,
    quota: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="How many bots.", show_default="the usual quota"),
    ] = None,
    as_json: Json = False,
) -> None:
    """Add an owner, and print their token.

    Example: arena owner add "Team Dix" --quota 5
    """
    with connect() as client:
        site, made = client.site().address, client.add_owner(name, quota=quota)
    if as_json:
        from arena.wire.plain import plain

        print_json(plain(made.owner) | {"token": made.token})
        return
    print_token(
        f"Added {made.owner.name}. Give them this token, which is shown only this once:", made.token
    )
    out.print(f"They log in at the arena's public address: {command('login URL')}")
    if site:
        out.print(f"Or they sign in to the site: {sign_in_link(site, made.token)}")


@app.command("list")
def list_owners(as_json: Json = False) -> None:
    """List the owners, with their quotas and bots.

    Example: arena owner list
    """
    with connect() as client:
        owners = client.owners()
    if owners and not as_json:
        _print_owners(owners)
    else:
        print_result(owners, f"No owners yet. Add one: {command('owner add NAME')}", as_json)


@app.command("set")
def set_quota(
    name: Name,
    quota: Annotated[
        str, typer.Option(metavar="N", help="How many bots, or `usual` for the usual quota.")
    ],
    as_json: Json = False,
) -> None:
    """Set an owner's quota. Bots that are past it stay.

    Example: arena owner set "Team Dix" --quota 10
    """
    if quota != "usual" and not (quota.isdecimal() and len(quota) < 20):
        raise typer.BadParameter("give a whole number, or `usual`", param_hint="--quota")
    with connect() as client:
        owner = client.set_quota(name, None if quota == "usual" else int(quota))
    if as_json:
        print_json(owner)
    else:
        _print_owners([owner])


@app.command()
def ban(name: Name, yes: Yes = False, as_json: Json = False) -> None:
    """Refuse an owner's tokens, sign them out, and take their bots out of play.

    Example: arena owner ban "Team Dix"
    """
    confirm(f"Ban {quoted(name)}? Their bots lose the fixtures that fall due.", unless=yes)
    with connect() as client:
        owner = client.ban(name)
    line = f"Banned {owner.name}, with {so_many(len(owner.bots), 'bot')}."
    print_result(owner, f"{line} To undo it: {command('owner unban', owner.name)}", as_json)


@app.command()
def unban(name: Name, as_json: Json = False) -> None:
    """Accept a banned owner's tokens again, and put their bots back in their leagues.

    Example: arena owner unban "Team Dix"
    """
    with connect() as client:
        owner = client.unban(name)
    print_result(owner, f"{owner.name} is back, with {so_many(len(owner.bots), 'bot')}.", as_json)


@app.command()
def registration(
    mode: Annotated[
        Literal["closed", "invitation", "open"] | None,
        typer.Argument(help="`invitation` makes a new code, in place of the last."),
    ] = None,
    quota: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="The usual quota of bots.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show or set who may sign up as an owner.

    Example: arena owner registration invitation --quota 2
    """
    with connect() as client:
        site = client.site().address
        if mode is None and quota is None:
            current, code = client.registration(), ""
        else:
            changed = client.set_registration(mode, quota=quota)
            current, code = changed.registration, changed.code
    if as_json:
        shown = {"mode": word(current, "mode"), "quota": current.quota}
        print_json(shown | ({"code": code} if code else {}))
        return
    out.print(f"Registration is {_MODES[word(current, 'mode')]}.")
    out.print(f"The usual quota is {so_many(current.quota, 'bot')}.")
    if code:
        out.print("\nEntrants sign up with this code, which is shown only this once:\n")
        out.print(f"  {command('login URL --name NAME', code=code)}", style="bold")
        if site:
            out.print(f"  {sign_up_link(site, code)}", style="bold")


@app.command()
def actions(
    last: Annotated[int, typer.Option(min=1, metavar="N", help="How many to show.")] = 50,
    as_json: Json = False,
) -> None:
    """Show what the organiser and assistants have changed, newest first.

    Example: arena owner actions --last 200
    """
    with connect() as client:
        found = list(islice(client.actions(page_size=min(last, 1000)), min(last, 1 << 31)))
    outcomes = [word(each, "outcome") if each.outcome else "unfinished" for each in found]
    # The column is left out until an assistant has done something.
    organiser = "the organiser" if any(each.by for each in found) else ""
    headers = ["Time", "By", "Call", "Outcome", "Request"]
    rows = [
        (moment(each.time), each.by or organiser, each.call, outcome, each.summary)
        for each, outcome in zip(found, outcomes, strict=True)
    ]
    if_none = "The organiser has changed nothing yet."
    print_list(found, headers, rows, if_none, as_json, optional=["By"])


def _print_owners(owners: "list[Owner]") -> None:
    rows = [
        (
            o.name,
            o.quota,
            ", ".join(o.bots),
            ", ".join(o.people) or o.email,
            "banned" if o.banned else "",
        )
        for o in owners
    ]
    print_table(["Owner", ">Quota", "Bots", "People", "Note"], rows, optional=["People", "Note"])
