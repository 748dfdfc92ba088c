import pytest

from tests.referee.stand_in_runner import StandInRunner, give_upload, retire

pytestmark = pytest.mark.long


@pytest.fixture(scope="module", autouse=True)
def bots(service):
    for name in ("ada", "bo", "far", "old"):
        service.client.register(name)
    for name in ("ada", "bo", "old"):
        give_upload(service, name)
    retire(service, "old")


def protections(terminal, league):
    return [
        row[row[0] == "Protections"]
        for row in terminal.rows("league", "show", league)
        if row and row[0] in ("Protections", "yes", "no")
    ]


def test_only_a_league_of_uploads_can_be_mirrored(terminal):
    assert "give --admit uploads" in terminal.refusal("league", "create", "glass", "--mirrored")
    league = terminal.json("league", "create", "glass", "--admit", "uploads", "--mirrored")
    assert (league["admit"], league["mirrored"]) == ("uploads", True)
    assert "--no-mirrored" in terminal.refusal("league", "set", "glass", "--admit", "any")
    assert terminal.json("league", "set", "glass", "--bank", "1")["mirrored"]
    league = terminal.json("league", "set", "glass", "--no-mirrored")
    assert (league["admit"], league["mirrored"]) == ("uploads", False)


def test_show_says_which_protections_hold(terminal):
    terminal.text("league", "create", "safe")
    assert protections(terminal, "safe") == ["yes", "no", "no", "no"]
    terminal.text("league", "set", "safe", "--admit", "uploads")
    assert protections(terminal, "safe") == ["yes", "yes", "yes", "no"]
    terminal.text("league", "create", "duel", "--game=two-handed", "--admit=uploads", "--mirrored")
    assert protections(terminal, "duel") == ["yes", "yes", "yes"]


def test_a_league_of_uploads_refuses_other_bots_and_names_the_cause(terminal):
    terminal.text("league", "create", "club")
    terminal.text("league", "join", "club", "ada", "far")
    terminal.text("league", "set", "club", "--admit", "uploads")
    for command in ("league join club bo,", "season create no --league club --bots ada,"):
        assert "'far' has no upload" in terminal.refusal(*f"{command}far".split())
        assert "'old' has been retired" in terminal.refusal(*f"{command}old".split())
    assert "2 uploaded bots, not 1" in terminal.refusal("season", "create", "no", "--league=club")


def test_a_mirrored_season_has_whole_sets_and_keeps_its_settings(terminal, service):
    terminal.text("league", "create", "fair", "--admit", "uploads", "--mirrored")
    terminal.text("league", "join", "fair", "ada", "bo")
    create = ("season", "create", "spring", "--league", "fair", "--games")
    assert "sets of 2: try 4, not 3" in terminal.refusal(*create, 3)
    terminal.text(*create, 4)
    terminal.text("league", "set", "fair", "--admit", "any", "--no-mirrored")
    assert "4 mirrored games each" in terminal.text("season", "show", "spring")
    assert "Warning: no runner has a slot" in terminal.text("status")
    with StandInRunner(service) as runner:
        runner.next_match()
        status = terminal.text("status")
        assert "Waiting for" not in terminal.text("season", "show", "spring")
    assert "stand-in, 1 of 2 slots taken" in status
    assert "0 online, 2 uploaded" in status
    assert "Waiting for a runner" in terminal.text("season", "show", "spring")


def test_an_owner_joins_and_leaves_for_their_own_bots_alone(terminal, service):
    token = service.client.add_owner("Olga").token
    service.client.register("hers", owner="Olga")
    terminal.text("league", "create", "open")
    assert terminal.json("league", "join", "open", "hers", token=token)["entrants"] == ["hers"]
    assert "not one of your bots" in terminal.refusal("league", "join", "open", "ada", token=token)
    assert terminal.json("league", "leave", "open", "hers", token=token)["entrants"] == []
