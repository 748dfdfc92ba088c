"""`arena login`, `arena logout` and `arena whoami`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import command, connect, course_option
from arena.cli.output import Json, err, out, print_json, print_result, print_token, warn
from arena.environment import variable
from arena.errors import Unauthenticated
from arena.settings import DataFolder

if TYPE_CHECKING:
    from arena.v1.owners_pb2 import GetCallerResponse, Holder
    from arena.wire.endpoint import Endpoint, Login

app = typer.Typer()

_LONGEST_INPUT = 4096


@app.command()
def login(
    url: Annotated[
        str | None, typer.Argument(metavar="URL", help="grpcs://HOST:PORT, or HOST:PORT.")
    ] = None,
    token: Annotated[
        str | None,
        typer.Option(
            "--token",
            metavar="TOKEN",
            help="Leave it out to type or pipe it in, unseen by other users.",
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
    course: Annotated[
        str | None, course_option("Switch to another of your courses, with no URL or token.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Keep an arena's address and your token, for all later commands.

    Example: arena login grpcs://arena.example.org --name Ada --code 7k2m-x9qd-4hwe-p3rt

    Example: arena login --course ai-2030
    """
    if course:
        if url or token or name or code or ca:
            raise typer.BadParameter("it goes alone: a token knows its own", param_hint="--course")
        _switch(course, as_json)
        return
    if url is None:
        raise typer.BadParameter("give the arena's address", param_hint="URL")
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
            print_token(
                "Signed up. Your token is shown only this once, so keep a copy:", endpoint.token
            )
        _warn_of_losing(save_login(endpoint, is_bot=False))
    else:
        token = (token or _ask_for_token()).strip()
        if not token:
            raise Unauthenticated("no token was given: to sign up instead, use --name")
        endpoint = replace(endpoint, token=token)
    new = {} if name is None else {"token": endpoint.token}
    _log_in(endpoint, name is None, as_json, **new)


@app.command()
def logout(as_json: Json = False) -> None:
    """Forget the login. Its token stays valid until `arena token revoke`.

    Example: arena logout
    """
    from arena.client.logins import forget_login, kept_logins

    _warn_of_losing(kept_logins())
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
        return holder.person + (holder.course and f" in {holder.course}")
    if role == "assistant":
        return f"the assistant {holder.assistant} in {holder.course}"
    return "the organiser" if role == "organiser" else f"the {role} {holder.bot or holder.owner}"


def _switch(course: str, as_json: bool) -> None:
    from arena.client.logins import login_to

    login = login_to(course)
    _log_in(login.endpoint(login.token), login.given, as_json)


def _log_in(endpoint: "Endpoint", given: bool, as_json: bool, **more: str) -> None:
    from arena.client.logins import save_login
    from arena.wire.endpoint import Login

    with connect(endpoint) as client:
        caller = client.whoami()
    holder = caller.holder
    course = holder.course or ("default" if holder.person else "")
    _warn_of_losing(save_login(endpoint, is_bot=bool(holder.bot), given=given, course=course))
    _print_caller(caller, replace(endpoint, kept_in=Login.path()), as_json, **more)
    _warn_if_overridden()


def _ask_for_token() -> str:
    if sys.stdin.isatty():
        return str(typer.prompt("Token", hide_input=True, err=True))
    from arena.files.text import decoded

    return decoded(sys.stdin.buffer.read(_LONGEST_INPUT)) or ""


def _warn_of_losing(logins: "list[Login]") -> None:
    """It asks nothing, since a script may be running us. Nor does it put a token in a log."""
    for login in (each for each in logins if not each.given):
        warning = f"Warning: this forgets your token for {login.url}, and may lose its only copy."
        if sys.stderr.isatty():
            warn(f"{warning} To log in there again, keep it:\n")
            err.print(f"  {login.token}\n", style="bold")
        else:
            cure = "If you kept none, the organiser can make another with `arena token rotate`."
            warn(f"{warning} {cure}")


def _print_caller(
    caller: "GetCallerResponse", endpoint: "Endpoint", as_json: bool, **more: str
) -> None:
    from arena.client.logins import kept_logins

    holder, source = caller.holder, str(endpoint.kept_in or "ARENA_TOKEN")
    owner = caller.owner
    owned = {"quota": owner.quota, "bots": list(owner.bots)} if owner.name else {}
    if as_json:
        who = {
            "role": holder.WhichOneof("who"),
            "name": holder.bot or holder.owner or holder.person or holder.assistant,
            **({"course": holder.course} if holder.course else {}),
        }
        print_json({"url": endpoint.url, **who, **owned, "token_in": source, **more})
        return
    out.print(f"You are {holder_in_words(holder)} at {endpoint.url}, by the token in {source}")
    if owned:
        bots = ", ".join(owner.bots) or "none"
        out.print(f"Your bots ({len(owner.bots)} of {owner.quota}): {bots}")
    if (logins := kept_logins()) and logins[0].token == endpoint.token:
        for other in logins[1:]:
            out.print(f"To work in {other.course}: {command('login', course=other.course)}")


def _warn_if_overridden() -> None:
    folder = DataFolder.find()
    if variables := [n for n in ("ARENA_URL", "ARENA_TOKEN", "ARENA_DATA") if variable(n)]:
        err.print(f"Unset {' and '.join(variables)}, or commands will not use this login.")
    elif folder.endpoints.exists():
        err.print(f"While an arena runs in {folder.path}, commands go there and not to this login.")
