"""`arena roster`, against a real referee."""

import csv
import shlex
import stat

import pytest

from arena.client import Client
from arena.errors import Forbidden, Unauthenticated, Unavailable
from arena.files.roster_logins import LoginRow
from arena.service.access import new_token
from arena.v1.roster_pb2 import RosterRow

HEADERS = "Name,Email,Student ID,Team\n"
SERVICE = {"workers": 0}


def class_list(folder, *rows):
    (path := folder / "class.csv").write_text(HEADERS + "\n".join(rows))
    return path


def logins(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_a_class_is_imported_logs_in_and_stays_private(terminal, service, tmp_path):
    rows = ["Ada Example,ada@example.org,00123,Red", "=Bo Sample,bo@example.org,00124,Red"]
    path = class_list(tmp_path, *rows)
    terminal.text("league", "create", "course")
    terminal.text("site", "set", "--address", "https://arena.test/")
    logged = terminal.json("owner", "actions")
    planned = terminal.json("roster", "import", path, "--dry-run")
    assert (terminal.json("owner", "actions"), list(tmp_path.iterdir())) == (logged, [path])
    assert terminal.json("roster", "import", path, "--league", "course") == planned
    assert list(service.client.league("course").entrants) == [planned[0]["bot"]]

    ada, bo = first = logins(file := tmp_path / "class-logins.csv")
    assert (stat.S_IMODE(file.stat().st_mode), bo["name"]) == (0o600, "'=Bo Sample")
    address = service.referees[0].address
    assert shlex.split(ada["login"]) == ["arena", "login", "--token", ada["token"], address]
    link = f"https://arena.test/sign-in#token={ada['token']}&next=/my"
    assert list(ada.items())[-1] == ("sign_in", link)
    me = terminal.json("whoami", token=ada["token"])
    assert (me["name"], me["bots"]) == ("Ada Example", [ada["bot"]])
    for each in first:
        assert terminal.json("bot", "versions", token=each["token"]) == []
    assert "submit it without --name" in terminal.refusal("bot", "register", "x", token=bo["token"])

    terminal.text("roster", "import", class_list(tmp_path, *rows, "Cy Late,cy@example.org,,"))
    assert logins(file) == first
    assert [each["name"] for each in logins(tmp_path / "class-logins-2.csv")] == ["Cy Late"]

    seen = [terminal.text("owner", "actions"), service.referees[0].log_file.read_text()]
    for words in (["bot", "list"], ["ladder"], ["league", "show", "course"], ["whoami"]):
        seen.append(terminal.text(*words, "--json", token=bo["token"]))
    assert not [word for word in ("Example", "example.org", "00123") if word in "".join(seen)]


def test_teammates_tokens_are_their_own(terminal, tmp_path):
    path = class_list(tmp_path, "Di Dummy,,201,Blue", "Ed Dummy,,202,Blue")
    terminal.text("roster", "import", path)
    di, ed = (each["token"] for each in logins(tmp_path / "class-logins.csv"))
    rotated = terminal.json("token", "rotate", token=di)["token"]
    assert "only the organiser" in terminal.refusal("token", "revoke", "--person", 202, token=ed)
    assert terminal.json("token", "revoke", "--person", 201) == {"revoked": 1}
    assert "revoked" in terminal.refusal("whoami", token=rotated)
    assert terminal.json("whoami", token=ed)["name"] == "Ed Dummy"
    assert terminal.run("roster", "erase", 202, "--yes")[0] == 0
    assert "Ed Dummy" not in terminal.text("roster", "list") + terminal.text("owner", "list")


@pytest.mark.parametrize("arrives", [False, True])
def test_a_lost_call_or_reply_loses_no_token(terminal, tmp_path, monkeypatch, arrives):
    path, real = class_list(tmp_path, f"Lost {arrives},,30{arrives:d},"), Client.import_roster

    def lost(*arguments, **options):
        if arrives:
            real(*arguments, **options)
        raise Unavailable("lost the connection")

    monkeypatch.setattr(Client, "import_roster", lost)
    assert "run this command again" in terminal.refusal("roster", "import", path)
    [kept] = logins(tmp_path / "class-logins-unconfirmed.csv")
    monkeypatch.setattr(Client, "import_roster", real)
    terminal.text("roster", "import", path)
    assert logins(tmp_path / "class-logins.csv") == [kept]
    assert terminal.json("whoami", token=kept["token"])["name"] == f"Lost {arrives}"


def test_an_older_releases_unconfirmed_logins_are_taken_up(terminal, tmp_path):
    name, token = "Older Draft", new_token()
    row = [name, "", "59", "", "", "a bot", token, "a login", "a submit"]
    draft = [",".join(cells[: len(row)]) for cells in (LoginRow._fields, row)]
    (tmp_path / "class-logins-unconfirmed.csv").write_text("\n".join(draft))
    terminal.text("roster", "import", class_list(tmp_path, f"{name},,59,"))
    assert [each["token"] for each in logins(tmp_path / "class-logins.csv")] == [token]
    assert terminal.json("whoami", token=token)["name"] == name


def test_nobody_is_added_if_the_logins_cannot_be_written(terminal, tmp_path):
    path = class_list(tmp_path, "Never Added,,401,")
    nowhere = tmp_path / "no" / "logins.csv"
    assert "cannot write" in terminal.refusal("roster", "import", path, "--logins", nowhere)
    assert "Never Added" not in terminal.text("roster", "list")


def test_only_the_organiser_may_call(service):
    rows = [RosterRow(place="row 2", name="Intruder")]
    for token, error in (("", Unauthenticated), (service.client.add_owner("O").token, Forbidden)):
        client = service.enter_context(Client(service.endpoint(token)))
        calls = {"plan_roster": [rows], "import_roster": [rows], "people": [], "erase": ["O"]}
        for name, arguments in calls.items():
            with pytest.raises(error):
                getattr(client, name)(*arguments)


def test_columns_and_groups_are_settled_by_hand_and_a_large_team_is_warned_of(terminal, tmp_path):
    rows = [f'Student {n},9{n},"Large, Lab {n % 2}"' for n in range(7)]
    (path := tmp_path / "class.csv").write_text("\n".join(["Who,ID,Groups", *rows]))
    words = ["roster", "import", path, "--dry-run", "--column", "name=Who"]
    assert "--not-team" in terminal.refusal(*words)
    status, out, err = terminal.run(*words, "--not-team", "lab*")
    assert (status, "7 people with 1 bot" in out) == (0, True)
    assert "Warning: A team shares one bot, and 'Large' has 7 people" in err
    assert "7 people with 7 bots" in terminal.run(*words, "--column", "team=")[1]
    assert "not FIELD=HEADER" in terminal.refusal(*words, "--column", "team")
