"""Games other than Pinochle, at a real referee."""

from itertools import count

import pytest

from arena.errors import InvalidInput, Refused
from arena.v1 import matches_pb2
from tests.harness import Service
from tests.referee.raw_bot import Club, RawBot, first_legal, line_of, opening_with, until
from tests.waiting import eventually

_numbers = count(1)


@pytest.fixture(scope="module")
def service(tmp_path_factory, installed_games):
    with Service(tmp_path_factory.mktemp("referee"), fits=False) as running:
        yield running


def player(club: Club, script=first_legal, **hello) -> RawBot:
    name = f"player {next(_numbers)}"
    token = club.client.register(name, games=["*"]).token
    bot = RawBot(name, token, club.referee.address, script, games=["*"])
    club.callback(lambda: bot.stream.cut())
    return bot.connect(**hello)


def season_of(club, game, *bots, games=1, **settings):
    name, names = f"other {next(_numbers)}", [bot.name for bot in bots]
    club.client.create_league(name, game, **{"move_time": 60} | settings)
    club.client.join_league(name, names)
    club.client.create_season(name, names, league=name, games=games)
    return name


def only_match(club, season):
    club.service.finished(season)
    [listed] = club.client.matches(season)
    return club.client.match(listed.id)


def test_a_seat_is_sent_its_own_view_and_the_record_verifies(club):
    ada, bob = player(club), player(club)
    match = club.match(season_of(club, "liars-dice", ada, bob, games=4))
    assert len(club.record(match).games) == 4
    assert sum(line_of(ada, match)[:3]) == 4
    turns = ada.got("turns") + bob.got("turns")
    assert {turn.view.count("Your dice") for turn in turns} == {1}
    assert {turn.hand for turn in turns} == {""}
    assert "0 move bid 1x1" in {turn.events for turn in turns}
    assert ada.got("offers")[0].rules.other.options == '{"seats": 2, "dice": 3}'


@pytest.mark.long
def test_faults_and_scores_that_are_not_whole_are_reported(club):
    ada, bob = player(club, opening_with("take 3", None)), player(club, opening_with("take 2"))
    match = club.match(season_of(club, "flawed", ada, bob, move_time=3, bank=0))
    assert [fault.reason.split(";")[0][:19] for fault in ada.got("faults")] == [
        "seat 0 may not play",
        "seat 0 had 3.000 s,",
    ]
    assert (match.games[0].exact_scores, match.games[0].scores) == ([5, 5.5], [5, 6])
    assert bob.wait_for("game_ends")[0].exact_scores == [5, 5.5]
    assert club.record(match).faults() == (2, 0)


@pytest.mark.parametrize(
    ("flaw", "reason"),
    [("raise", "failed with KeyError: 'no such pile'"), ("crash", "crashed its process")],
)
def test_a_game_that_fails_sets_its_match_aside(club, flaw, reason):
    ada, bob = player(club), player(club)
    match = only_match(club, season_of(club, f"flawed(flaw={flaw})", ada, bob))
    assert match.state == matches_pb2.MATCH_STATE_SET_ASIDE
    assert reason in match.reason
    assert line_of(ada, match) == line_of(bob, match) == (0, 0, 0, 0)


@pytest.mark.long
def test_a_game_that_hangs_harms_no_other_table(club):
    stuck = [(player(club), player(club)) for _ in range(4)]
    seasons = [season_of(club, "flawed(flaw=hang)", *pair) for pair in stuck]
    for ada, _ in stuck:
        ada.wait_for("turns", 6)
    others = [
        season_of(club, "liars-dice", player(club), player(club)),
        club.season(club.bot(), club.bot()),
    ]
    for season in others:
        assert [each.faults for each in club.match(season).players] == [0, 0]
    for season in seasons:
        assert only_match(club, season).reason == "flawed(flaw=hang) hung for 10 s"


@pytest.mark.long
@pytest.mark.parametrize(
    ("game", "attempts"),
    [("openspiel:connect_four", [1, 2, 2]), ("openspiel:spades", [2] * 7)],
)
def test_a_game_goes_on_from_its_last_save_only_if_it_hides_nothing(club, game, attempts):
    seen = count(1)
    script = until(lambda turn: next(seen) > 10)
    referee = club.use_own_referee()
    ada, bob = player(club, script), player(club, script)
    season = season_of(club, game, ada, bob)
    eventually(lambda: len(ada.got("turns") + bob.got("turns")) == 11, "eleven turns")
    referee.kill()
    for bot in (ada, bob):
        bot.stream.cut()
        bot.script, bot.address = first_legal, club.service.referees[0].address
        bot.connect()
    record = club.record(club.match(season))
    assert [deal.attempt for deal in record.games[0].deals] == attempts
    assert record.faults() == (0, 0)


def test_a_bot_that_names_no_game_is_offered_only_pinochle(club):
    club.client.create_league("dice", "liars-dice")
    with pytest.raises(Refused, match=r"does not play liars-dice.*it plays only Pinochle"):
        club.client.join_league("dice", [club.register().name])


@pytest.mark.parametrize(
    ("game", "settings", "message"),
    [
        ("openspiel:chess", {"luck": True}, "has no chance, so no luck can be taken out"),
        ("liars-dice", {"luck": True}, "cannot say what its chance is worth"),
        ("openspiel:hearts", {"seating": "mixed"}, "nobody has a partner"),
        ("openspiel:hanabi", {}, "is co-operative, so nobody wins$"),
        ("absent", {}, "no game named 'absent'.*installed where the arena runs"),
        ("unloadable", {}, "cannot be loaded.*installed where the arena runs"),
    ],
)
def test_what_a_game_lacks_is_refused(club, game, settings, message):
    with pytest.raises(InvalidInput, match=message):
        club.client.create_league("refused", game, **settings)


def test_a_forced_move_is_skipped_in_any_game(club):
    skipping, asked = player(club, skip_forced=True), player(club)
    club.record(club.match(season_of(club, "openspiel:spades", skipping, asked)))
    fewest = [min(len(turn.legal) for turn in bot.got("turns")) for bot in (skipping, asked)]
    assert fewest == [2, 1]
