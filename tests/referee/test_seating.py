"""House and mixed seating, at a real referee."""

import pytest

from arena.match import MOST_REPLAYS
from arena.rules import EventKind
from arena.v1 import matches_pb2
from arena.wire.events import events_from_wire
from tests.referee.raw_bot import SHORT, RawBot, line_of, silent
from tests.referee.stand_in_runner import StandInRunner, give_upload
from tests.referee.test_secrets import seen_from, true_turns, wanderer
from tests.waiting import eventually

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def house_token(service):
    return service.client.register("counter").token


@pytest.fixture
def house(club, house_token):
    bot = RawBot("counter", house_token, club.referee.address).connect()
    yield bot
    bot.stream.cut()


class FromTheSecondOffer:
    def __init__(self, bot):
        self._bot = bot

    def __bool__(self):
        return len(self._bot.got("offers")) > 1


def rated_games(club, season, count):
    """By bot, once the ladder has that many."""
    eventually(lambda: len(club.client.ladder(season).rungs) >= count, "the ratings")
    return {rung.bot: rung.games for rung in club.client.ladder(season).rungs}


def check_sees_only_its_own_seat(bot, record):
    [offer] = bot.got("offers")
    told = {}
    for turn, truth in zip(bot.got("turns"), true_turns(record)[offer.you], strict=True):
        number, seat, hand, history = truth
        known = told.setdefault((number, seat), [])
        known += events_from_wire(turn.events)
        assert (turn.game, turn.seat, turn.hand.split()) == (number, seat, hand)
        assert known == seen_from(history, seat, record.terms.rules)
    ends = bot.wait_for("game_ends", len(record.games))
    seats = [(number, game.lineup.index(offer.you)) for number, game in enumerate(record.games, 1)]
    assert [(end.game, end.seat) for end in ends] == list(told) == seats
    for each in (*bot.got("turns"), *ends):
        hands = [e for e in events_from_wire(each.events) if e.kind is EventKind.HAND]
        assert all(event.seat == each.seat for event in hands)


def test_the_house_partners_both_unseen_and_has_no_standing_or_rating(club, house):
    bots = [club.bot(wanderer(seed)) for seed in range(2)]
    season = club.season(*bots, game="standard", games=4, seating="house")
    record = club.record(club.match(season))
    for bot in bots:
        check_sees_only_its_own_seat(bot, record)
    assert record.terms.players[-1].name == house.name
    assert {line.bot for line in club.client.season(season).standings} == {b.name for b in bots}
    assert rated_games(club, season, 2) == {bot.name: 4 for bot in bots}


def test_a_ticket_holds_only_its_own_seat_beside_the_house(club, house):
    ours, other = club.register(), club.bot()
    give_upload(club.service, ours.name)
    with StandInRunner(club.service) as runner:
        season = club.season(ours, other, games=2, seating="house")
        seat = runner.seat(runner.next_match(), ours).connect()
        check_sees_only_its_own_seat(seat, club.record(club.match(season)))


def test_a_fault_of_the_house_replays_that_game_and_costs_no_entrant(club, house):
    slips = ["nonsense"]
    house.script = lambda bot, turn: slips.pop() if slips and turn.game == 2 else turn.legal[0]
    bots = club.bot(), club.bot()
    season = club.season(*bots, games=2, seating="house")
    match = club.match(season)
    record = club.record(match)
    [discarded] = record.discarded
    assert (discarded.number, discarded.game.faults()) == (2, (0, 0, 1))
    assert [game.deals[0].attempt for game in record.games] == [1, 2]
    assert discarded.game.deals[0].pack != record.games[1].deals[0].pack
    for bot in bots:
        handed_on, finished = bot.wait_for("match_ends", 2)
        assert (handed_on.finished, finished.finished) == (False, True)
        assert "game 2 is played again" in handed_on.reason
        assert [end.game for end in bot.got("game_ends")] == [1, 2]
        assert line_of(bot, match)[3] == 0


def test_a_house_that_keeps_failing_has_the_match_set_aside(club, house):
    house.script = lambda bot, turn: "nonsense"
    season = club.season(club.bot(), club.bot(), seating="house")
    report = club.service.finished(season)
    [match] = club.client.matches(season)
    assert match.state == matches_pb2.MATCH_STATE_SET_ASIDE
    assert "the house's bot, counter, spoiled game 1" in match.reason
    assert len(house.wait_for("faults", MOST_REPLAYS + 1)) == MOST_REPLAYS + 1
    assert not any(line.won or line.lost or line.faults for line in report.standings)


def test_when_the_house_is_absent_the_match_is_handed_on_and_no_entrant_pays(club, house):
    house.ready = FromTheSecondOffer(house)
    bots = club.bot(), club.bot()
    season = club.season(*bots, seating="house", absence=SHORT)
    # Any frame shows the referee that it is not the one who is cut off.
    [end, *_] = eventually(lambda: bots[0].stream.send(b"") or bots[0].got("match_ends"))
    assert not end.finished
    assert "the house's bot failed: counter did not get ready" in end.reason
    record = club.record(club.match(season))
    assert (record.absent, record.games[0].forfeit, len(record.games[0].deals)) == ((), "", 1)


def test_four_bots_partner_each_other_and_none_sees_a_partners_cards(club):
    bots = [club.bot(wanderer(seed)) for seed in range(4)]
    season = club.season(*bots, game="standard", games=3, seating="mixed")
    match = club.match(season)
    record = club.record(match)
    for bot in bots:
        check_sees_only_its_own_seat(bot, record)
        won = sum(
            end.places[end.seat % 2] < end.places[1 - end.seat % 2] for end in bot.got("game_ends")
        )
        assert line_of(bot, match)[0] == bot.wait_for("match_ends")[0].won == won
    assert len({frozenset(game.lineup[::2]) for game in record.games}) == 3
    assert rated_games(club, season, 4) == {bot.name: 3 for bot in bots}


def test_a_mixed_forfeit_for_faults_counts_against_the_offender_alone(club):
    offender, others = club.bot(lambda bot, turn: "resign"), [club.bot() for _ in range(3)]
    season = club.season(offender, *others, games=3, seating="mixed")
    match = club.match(season)
    club.record(match)
    assert line_of(offender, match) == (0, 0, 3, 9)
    assert [line_of(bot, match) for bot in others] == [(3, 0, 0, 0)] * 3
    assert rated_games(club, season, 4) == {offender.name: 3} | {bot.name: 2 for bot in others}


def test_absence_from_a_mixed_match_counts_against_the_absentee_alone(club):
    absentee, others = club.bot(silent), [club.bot() for _ in range(3)]
    season = club.season(absentee, *others, games=3, seating="mixed", absence=SHORT)
    seat = absentee.held_turn().seat
    absentee.stream.cut()
    eventually(lambda: others[0].stream.send(b"") or others[0].got("match_ends"))
    match = club.match(season)
    names = club.record(match).names(1)
    assert line_of(absentee, match) == (0, 0, 3, 0)
    assert [line_of(bot, match) for bot in others] == [(3, 0, 0, 0)] * 3
    assert set(rated_games(club, season, 3)) == set(names) - {names[seat ^ 2]}
