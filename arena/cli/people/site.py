"""`arena site`: what the web site says of itself."""

from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import connect
from arena.cli.output import Json, print_json, print_table

if TYPE_CHECKING:
    from arena.v1.site_pb2 import Site

app = typer.Typer()


@app.command()
def show(as_json: Json = False) -> None:
    """Show the site's title, description, contact, announcement, install line and address.

    Example: arena site show
    """
    with connect() as client:
        _print(client.site(), as_json)


@app.command("set")
def set_details(
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="The site's name.")] = None,
    description: Annotated[
        str | None, typer.Option(metavar="TEXT", help="For the front page.")
    ] = None,
    contact: Annotated[
        str | None, typer.Option(metavar="TEXT", help="How to reach the organiser.")
    ] = None,
    announcement: Annotated[
        str | None, typer.Option(metavar="TEXT", help="For the top of the pages.")
    ] = None,
    install: Annotated[
        str | None, typer.Option(metavar="COMMAND", help="How entrants install this package.")
    ] = None,
    address: Annotated[
        str | None, typer.Option(metavar="URL", help="Where browsers find the site, for links.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Change what the site says, all of which is public. An empty text unsets one.

    Example: arena site set --title "Spring Ladder" --address https://arena.example.org
    """
    if {title, description, contact, announcement, install, address} == {None}:
        raise typer.BadParameter("give something to set, such as --title")
    with connect() as client:
        site = client.update_site(
            title=title,
            description=description,
            contact=contact,
            announcement=announcement,
            install=install,
            address=address,
        )
    _print(site, as_json)


def _print(site: "Site", as_json: bool) -> None:
    if as_json:
        print_json(site)
    else:
        print_table(["Setting", "Value"], [(field.name, text) for field, text in site.ListFields()])
