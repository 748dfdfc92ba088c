"""`arena login`, `arena owner` and `arena token`, as people use them."""

import io
import json
import stat
import sys

import pytest

from arena.cli.main import main
from arena.client import Client
from arena.errors import Unauthenticated, Unavailable
from arena.service.access import new_token
from arena.settings import DataFolder
from arena.v1.roster_pb2 import RosterRow
from arena.wire.endpoint import Endpoint, Login
from tests.cli.conftest import Terminal
from tests.end_to_end.relay import Relay
from tests.test_portability import Windows

SERVICE = {"workers": 0}


class Entrant(Terminal):
    """On a machine with no variables set and no arena of its own."""

    def run(self, *args, typed=b""):
        for name in ("ARENA_URL", "ARENA_TOKEN"):
            self._monkeypatch.delenv(name, raising=False)
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed)))
        self._monkeypatch.setattr(sys, "argv", ["arena", *map(str, args)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *self._capsys.readouterr()


@pytest.fixture
def entrant(service, monkeypatch, capsys, tmp_path):
    monkeypatch.setenv("ARENA_CONFIG", str(tmp_path / "config"))
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "data")
    return Entrant(service, monkeypatch, capsys)


@pytest.fixture
def url(service):
    return service.referees[0].address


def is_good(service, token):
    with Client(service.endpoint(token)) as client:
        try:
            return bool(client.whoami())
        except Unauthenticated:
            return False


@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig", "utf-16"])
def test_an_owner_logs_in_from_standard_input_and_manages_bots(terminal, entrant, url, encoding):
    token = terminal.json("owner", "add", encoding, "--quota", "1")["token"]
    assert f"the owner {encoding}" in entrant.text(
        "login", url, typed=f"{token}\r\n".encode(encoding)
    )
    assert stat.S_IMODE(Login.path().stat().st_mode) == 0o600
    assert stat.S_IMODE(Login.path().parent.stat().st_mode) == 0o700
    entrant.text("bot", "register", bot := f"bot {encoding}")
    assert "quota is 1 bot" in entrant.refusal("bot", "register", "more")
    entrant.text("league", "leave", "main", bot)
    assert bot in entrant.json("league", "join", "main", bot)["entrants"]
    refusal = entrant.refusal("bot", "run", "greedy")
    assert "set ARENA_TOKEN to the bot's" in refusal
    assert "`arena token rotate --bot NAME`" in refusal
    assert terminal.json("owner", "set", encoding, "--quota", "2")["quota"] == 2
    who = {"url": url, "role": "owner", "name": encoding, "quota": 2, "bots": [bot]}
    assert entrant.json("whoami") == who | {"token_in": str(Login.path())}
    assert [encoding, "2", "bot", encoding] in terminal.rows("owner", "list")
    assert [entrant.json("logout")["forgotten"] for _ in range(2)] == [True, False]
    assert "arena login" in entrant.refusal("whoami")


def test_an_entrant_signs_up_with_the_code(terminal, entrant, url):
    assert "closed" in terminal.text("owner", "registration")
    code = terminal.json("owner", "registration", "invitation", "--quota", "2")["code"]
    assert terminal.json("owner", "registration") == {"mode": "invitation", "quota": 2}
    assert "--code" in entrant.refusal("login", url, "--name", "Zoë")
    assert entrant.json("login", url, "--name", "Zoë", "--code", code)["name"] == "Zoë"
    assert entrant.json("whoami")["quota"] == 2
    assert terminal.rows("owner", "actions", "--last", "1")[2][2:4] == [
        "UpdateRegistration",
        "done",
    ]


@pytest.mark.long
def test_logging_in_and_out_need_nothing_of_unix(service, url, tmp_path):
    windows = Windows(tmp_path)
    windows.env |= {"ARENA_CONFIG": str(tmp_path / "config")}
    assert "the owner Win" in windows.arena(
        "login", url, "--token", service.client.add_owner("Win").token
    )
    assert "Logged out" in windows.arena("logout")


def test_a_failed_login_leaves_the_last_one_as_it_was(service, entrant, url):
    entrant.text("login", url, "--token", service.token)
    assert "does not know that token" in entrant.refusal("login", url, typed=b"arena_wrong\n")
    assert "no token was given" in entrant.refusal("login", url)
    assert "does not speak TLS" in entrant.refusal("login", f"grpcs://{url}", "--token", "t")
    assert entrant.run("login", url, "--ca", "ca.pem", "--token", "t")[0] == 2
    assert entrant.json("whoami")["role"] == "organiser"
    Login.path().write_text("{")
    assert "is damaged: run `arena login` again" in entrant.refusal("whoami")
    entrant.text("login", url, "--token", service.token)


def test_nobody_is_signed_up_whose_token_could_not_be_kept(service, entrant, url):
    service.client.set_registration("open")
    Login.path().parent.write_text("a file")
    assert "cannot make the folder" in entrant.refusal("login", url, "--name", "Lost")
    assert "Lost" not in [owner.name for owner in service.client.owners()]


def test_the_login_comes_last_and_its_token_goes_nowhere_else(service, entrant, url, monkeypatch):
    entrant.text("login", url, "--token", token := service.client.register("found").token)
    assert Endpoint.find() == Endpoint.find(as_organiser=False) == Endpoint((url,), token)

    folder = DataFolder.find()
    folder.path.mkdir()
    folder.endpoints.write_text(json.dumps({"grpc": "127.0.0.1:7"}))
    folder.organiser_token.write_text("local")
    local = Endpoint.find()
    assert local == Endpoint(("127.0.0.1:7",), "local")
    assert "commands go there" in entrant.run("login", url, "--token", token)[2]
    folder.endpoints.unlink()
    with pytest.raises(Unavailable, match="no arena is running"):
        local.found_again()

    monkeypatch.setenv("ARENA_DATA", str(folder.path))
    with pytest.raises(Unavailable, match="no arena is running"):
        Endpoint.find()
    monkeypatch.setenv("ARENA_URL", "127.0.0.1:8")
    assert Endpoint.find() == Endpoint(("127.0.0.1:8",), "")


def test_rotating_changes_the_login_only_for_ones_own_token(service, entrant, url):
    entrant.text("login", url, "--token", first := service.client.add_owner("Rota").token)
    old = entrant.json("bot", "register", "rota's")["token"]
    new = entrant.json("token", "rotate", "--bot", "rota's")["token"]
    assert [is_good(service, each) for each in (old, new, first)] == [False, True, True]
    assert "Revoked 1 older token" in entrant.text("token", "rotate", "--owner", "ROTA")
    assert not is_good(service, first)
    assert entrant.run("token", "revoke")[0] == 2
    assert entrant.json("token", "revoke", "--others", "--with-bots") == {"revoked": 1}
    assert entrant.json("token", "revoke", "--owner", "Rota") == {"revoked": 1}
    assert "has revoked it" in entrant.refusal("whoami")


@pytest.mark.parametrize("call", ["CreateToken", "RevokeTokens"])
def test_a_rotation_whose_reply_is_lost_locks_nobody_out(service, entrant, url, call):
    host, _, port = url.partition(":")
    with Relay((host, int(port))) as relay:
        entrant.text("login", relay.address, "--token", service.client.add_owner(call).token)
        relay.loses_reply_to = lambda request: call.encode() in request
        assert entrant.run("token", "rotate")[0] == 1
        assert entrant.json("whoami")["name"] == call


def test_signing_up_shows_the_token(service, entrant, url):
    service.client.set_registration("open")
    assert entrant.text("login", url, "--name", "Shown").count(Login.read().token) == 1
    assert entrant.json("login", url, "--name", "Told")["token"] == Login.read().token
    assert Login.read().token not in entrant.text("whoami", "--json")


@pytest.mark.parametrize("at_terminal", [False, True])
@pytest.mark.parametrize("leaving", ["logout", "login", "sign-up"])
def test_the_only_copy_of_a_token_is_not_lost_without_a_warning(
    service, entrant, url, monkeypatch, leaving, at_terminal
):
    service.client.set_registration("open")
    name = f"{leaving} {at_terminal}"
    token = entrant.json("login", url, "--name", name)["token"]
    monkeypatch.setattr(sys.stderr, "isatty", lambda: at_terminal)
    command = {
        "logout": ["logout"],
        "login": ["login", url, "--token", service.token],
        "sign-up": ["login", url, "--name", f"{name} again"],
    }
    status, _, err = entrant.run(*command[leaving])
    assert (status, err.count("its only copy"), token in err) == (0, 1, at_terminal)


def test_a_token_that_the_user_gave_needs_no_warning_until_it_is_rotated(service, entrant, url):
    token = service.client.add_owner("Giver").token
    entrant.text("login", url, "--token", token)
    assert entrant.run("logout")[2] == ""
    entrant.text("login", url, "--token", token)
    entrant.text("token", "rotate")
    assert "its only copy" in entrant.run("logout")[2]


def test_a_student_of_two_courses_switches_between_them_with_no_token(service, entrant, url):
    for course in ("ai", "ml"):
        service.client.create_course(course)
        service.client.import_roster([RosterRow(name="Ada", token=new_token())], course=course)
        token = service.client.create_token(person="Ada", course=course).token
        entrant.text("login", url, "--token", token)
    entrant.text("token", "rotate")
    status, out, err = entrant.run("login", "--course", "AI")
    assert (status, err, "arena login --course ml" in out) == (0, "", True)
    assert entrant.json("whoami")["course"] == "ai"
    assert entrant.json("login", "--course", "ml")["course"] == "ml"
    assert "only to 'ml' or 'ai'" in entrant.refusal("login", "--course", "art")
    entrant.text("login", "--course", "ai")
    assert "its only copy" in entrant.run("logout")[2]
