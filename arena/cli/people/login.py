"""`arena login`, `arena logout` and `arena whoami`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import connect
from arena.cli.output import Json, err, out, print_json, print_result
from arena.environment import variable
from arena.errors import InvalidInput, Unauthenticated
from arena.settings import DataFolder

if TYPE_CHECKING:
    from arena.v1.owners_pb2 import GetCallerResponse, Holder
    from arena.wire.endpoint import Endpoint

app = typer.Typer()

_LONGEST_INPUT = 4096


@app.command()
def login(
    url: Annotated[str, typer.Argument(metavar="URL", help="grpcs://HOST:PORT, or HOST:PORT.")],
    token: Annotated[
        str | None,
        typer.Option(
            "--token",
            metavar="TOKEN",
            help="Left out, it is asked for or read from standard input, unseen by other users.",
        ),
    ] = None,
    name: Annotated[
        str | None, typer.Option("--name", metavar="NAME", help="Sign up as a new owner.")
    ] = None,
    code: Annotated[
        str, typer.Option("--code", metavar="CODE", help="The invitation code, with --name.")
    ] = "",
    ca: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The arena's private CA, if it has one.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Keep an arena's address and your token, for all later commands.

    Example: arena login grpcs://arena.example.org --name Ada --code 7k2m-x9qd-4hwe-p3rt
    """
    if name is not None and token is not None:
        raise typer.BadParameter("give --token to log in, or --name to sign up, not both")
    if code and name is None:
        raise typer.BadParameter("it is for signing up, so give --name too", param_hint="--code")

    from arena.client.logins import check_can_save, save_login
    from arena.wire.endpoint import Endpoint, Login
    from arena.wire.tls import Tls

    tls = Tls.from_environment()
    endpoint = Endpoint.at(url, tls=replace(tls, ca=str(ca.absolute())) if ca else tls)
    if ca and not endpoint.tls:
        raise typer.BadParameter("it is for TLS, so begin the URL with grpcs://", param_hint="--ca")
    check_can_save(Login.path())
    if name is not None:
        with connect(endpoint) as client:
            endpoint = replace(endpoint, token=client.sign_up(name, code=code).token)
        # At once, since the arena will not tell it again.
        if not as_json:
            out.print("Signed up. Your token is shown only this once, so keep a copy:\n")
            out.print(f"  {endpoint.token}\n", style="bold")
        _warn_of_losing_token()
        save_login(endpoint, is_bot=False)
    else:
        token = (token or _ask_for_token()).strip()
        if not token:
            raise Unauthenticated("no token was given: to sign up instead, use --name")
        endpoint = replace(endpoint, token=token)
    with connect(endpoint) as client:
        caller = client.whoami()
    _warn_of_losing_token(unless=endpoint.token)
    save_login(endpoint, is_bot=caller.holder.HasField("bot"), given=name is None)
    new = {} if name is None else {"token": endpoint.token}
    _print_caller(caller, replace(endpoint, kept_in=Login.path()), as_json, **new)
    _warn_if_overridden()


@app.command()
def logout(as_json: Json = False) -> None:
    """Forget the login. Its token stays good: `arena token revoke` ends that.

    Example: arena logout
    """
    from arena.client.logins import forget_login

    _warn_of_losing_token()
    forgotten = forget_login()
    print_result(
        {"forgotten": forgotten}, "Logged out." if forgotten else "You were not logged in.", as_json
    )


@app.command()
def whoami(as_json: Json = False) -> None:
    """Say which arena the commands reach, and as whom.

    Example: arena whoami
    """
    with connect() as client:
        _print_caller(client.whoami(), client.endpoint, as_json)


def holder_in_words(holder: "Holder") -> str:
    if (role := holder.WhichOneof("who")) == "person":
        return holder.person
    return "the organiser" if role == "organiser" else f"the {role} {holder.bot or holder.owner}"


def _ask_for_token() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Token", hide_input=True, err=True))
    from arena.files.text import decoded

    return decoded(sys.stdin.buffer.read(_LONGEST_INPUT)) or ""


def _warn_of_losing_token(unless: str = "") -> None:
    """It asks nothing, since a script may be running us. Nor does it put a token in a log."""
    from arena.wire.endpoint import Login

    try:
        last = Login.read()
    except InvalidInput:
        return
    if not last or last.given or last.token == unless:
        return
    warning = f"Warning: this forgets your token for {last.url}, and may lose its only copy."
    if sys.stderr.isatty():
        err.print(f"{warning} To log in there again, keep it:\n", style="yellow")
        err.print(f"  {last.token}\n", style="bold")
    else:
        cure = "If you kept none, the organiser can make another with `arena token rotate`."
        err.print(f"{warning} {cure}", style="yellow")


def _print_caller(
    caller: "GetCallerResponse", endpoint: "Endpoint", as_json: bool, **more: str
) -> None:
    holder, source = caller.holder, str(endpoint.kept_in or "ARENA_TOKEN")
    owner = caller.owner
    owned = {"quota": owner.quota, "bots": list(owner.bots)} if owner.name else {}
    if as_json:
        who = {
            "role": holder.WhichOneof("who"),
            "name": holder.bot or holder.owner or holder.person,
        }
        print_json({"url": endpoint.url, **who, **owned, "token_in": source, **more})
        return
    out.print(f"You are {holder_in_words(holder)} at {endpoint.url}, by the token in {source}")
    if owned:
        bots = ", ".join(owner.bots) or "none"
        out.print(f"Your bots ({len(owner.bots)} of {owner.quota}): {bots}")


def _warn_if_overridden() -> None:
    folder = DataFolder.find()
    if variables := [n for n in ("ARENA_URL", "ARENA_TOKEN", "ARENA_DATA") if variable(n)]:
        err.print(f"Unset {' and '.join(variables)}, or commands will not use this login.")
    elif folder.endpoints.exists():
        err.print(f"While an arena runs in {folder.path}, commands go there and not to this login.")
