"""A review names the kind of decision in which a bot was spoiled, and nothing in a sound one."""

import sys
from functools import cache

import pytest

from arena.errors import InvalidInput, NotFound, Refused
from arena.local import game_at, play, review
from arena.local.named_bots import name_bots
from arena.match import Match, seal
from arena.rules import EventKind
from arena.sdk import Bot, Move
from sample_bots import Counter, Greedy
from tests.match.playing import (
    dealing_for,
    new_match,
    play_out,
    record_of,
    seated,
    short,
    spoiled_record,
    terms_of,
)
from tests.rules.positions import house

FIRST_MOVE = """\
import sys
for line in sys.stdin:
    word, _, rest = line.strip().partition(" ")
    if word == "legal":
        first = rest.split(", ")[0]
    if word in ("isready", "go"):
        print("ready" if word == "isready" else first, flush=True)
"""


class First(Bot):
    def move(self, view):
        return view.legal[0]


def spoiled(base, kind):
    class Spoiled(base):
        def move(self, view):
            legal, sound = view.legal, super().move(view)
            if kind == "claim":
                return legal[-1] if legal[-1] is Move.CLAIM else sound
            if kind == "fault":
                return "what?" if view.phase == "trump" else sound
            if view.phase != kind:
                return sound
            if kind == "bid":
                keen = len(legal) > 1 and legal[1].points <= self.bid_limit(view) + 100
                return legal[keen]
            if kind in ("meld", "exchange"):
                return Move.DECLINE
            return self.rng.choice([move for move in legal if move is not Move.CLAIM])

    return Spoiled


@cache
def reviewed(base, kind, game, games):
    record = play(spoiled(base, kind), base, game=game, games=games, seed=1).record
    return record, review(record, bot="Spoiled", reference=Counter)


@pytest.mark.long
@pytest.mark.parametrize(
    ("base", "kind", "game", "games"),
    [
        (Greedy, "bid", "partnership", 8),
        (Greedy, "trump", "partnership", 12),
        (Greedy, "play", "partnership", 10),
        (Counter, "give", "standard", 6),
        (Counter, "concede", "standard", 8),
        (Counter, "meld", "two-handed", 5),
        (Counter, "claim", "two-handed", 12),
        (Counter, "exchange", "four-handed", 40),
        (Counter, "fault", "partnership", 16),
    ],
)
def test_it_names_the_kind_in_which_a_bot_was_spoiled(base, kind, game, games):
    _, found = reviewed(base, kind, game, games)
    assert found.weaknesses[0] == found.losses[0].kind == kind
    assert repr(kind) in found.verdict


@pytest.mark.long
def test_it_finds_nothing_in_a_bot_against_itself_though_the_reference_differs_from_both():
    records = [play(Greedy, Greedy, games=2, seed=seed).record for seed in range(5)]
    found = review(*records, bot="Greedy", reference=Counter)
    assert found.weaknesses == []
    assert max(loss.own for loss in found.losses) > 20
    assert found.verdict.startswith("No kind")


def test_mirrored_games_of_a_bot_against_itself_cancel_exactly():
    record = play(Greedy, Greedy, game=short("standard"), games=2, seed=1, mirrored=True).record
    found = review(record, bot="Greedy#2", reference=Counter)
    assert {(loss.points, loss.error) for loss in found.losses} == {(0, 0)}
    assert any(loss.own for loss in found.losses)


def test_the_same_cards_twice_do_not_narrow_an_interval():
    record = record_of()
    once, twice = (review(*[record] * n, bot="ann", reference=Counter) for n in (1, 2))
    assert (twice.losses, twice.deals) == (once.losses, 2 * once.deals)


@pytest.mark.long
def test_a_costly_move_leads_to_its_position_and_the_reference_s_move_there():
    record, found = reviewed(Greedy, "trump", "partnership", 12)
    costs = [move.points for move in found.costliest]
    assert (len(costs), costs) == (10, sorted(costs, reverse=True))
    for move in found.costliest:
        game = game_at(record, move.game, move.deal, move.move)
        moves = record.games[move.game - 1].deals[move.deal - 1].each_move()
        assert record.names(move.game)[game.seat] == "Spoiled"
        assert moves[move.move - 1] == move.played != move.better
        assert move.better == Counter().move(game.view(game.seat))


def test_the_figures_are_those_that_the_bots_saw():
    seen = []

    class Witness(First):
        def start(self):
            self.events = []

        def move(self, view):
            self.events += view.news
            return view.legal[0]

        def finish(self, outcome):
            own = (e for e in (*self.events, *outcome.news) if e.seat == self.sitting.seat)
            seen.extend(own)

    played = play(Witness, Greedy, game=short("partnership", 6), games=4, seed=2)
    found = review(played.record, bot="Witness", reference=First)
    own = {name: figure.own for name, figure in found.figures.items()}

    def points(kind):
        return [event.points for event in seen if event.kind is kind]

    assert own["contracts"] == own["stuck"] == len(points(EventKind.CONTRACT)) > 0
    assert 0 < own["sets"] <= own["contracts"]
    assert own["meld_a_deal"] == round(sum(points(EventKind.MELD)) / found.deals, 2)
    assert own["tricks_a_deal"] == round(len(points(EventKind.TRICK)) / found.deals, 2)
    assert own["trick_points_a_deal"] == round(sum(points(EventKind.TRICK)) / found.deals, 2)
    assert found.figures["stuck"].opponents < found.figures["contracts"].opponents
    assert found.figures["games_won"].opponents == played.standings[0].won


@pytest.mark.long
@pytest.mark.parametrize("seating", ["house", "mixed", "three-handed"])
def test_whatever_the_seating_the_losses_beyond_opponents_sum_to_nothing(seating):
    match = new_match(terms_of(seating, 1) if seating == "three-handed" else seated(seating, 3))
    play_out(match)
    record = match.end()
    found = [review(record, bot=each.name, reference=Counter) for each in record.terms.entrants]
    beyond = [loss.points for each in found for loss in each.losses if loss.kind == "play"]
    assert sum(beyond) == pytest.approx(0, abs=0.03)
    assert all(beyond)


def test_a_program_can_be_the_reference_even_of_games_that_were_forfeited(tmp_path):
    (script := tmp_path / "first.py").write_text(FIRST_MOVE, "utf-8")
    (file := tmp_path / "match.json").write_bytes(seal(record_of("standard", 0.1, 1, 3)).data)
    by_program = review(file, bot="ann", reference=f'pipe:"{sys.executable}" "{script}"', jobs=1)
    assert by_program.losses == review(file, bot="ann", reference=First).losses != []
    assert by_program.reference == "first.py"


def test_a_reference_that_fails_is_told_of_and_never_taken_for_agreement(capsys):
    class CannotBid(First):
        def move(self, view):
            return {}["bid"] if view.phase == "bid" else view.legal[0]

    class Illegal(Bot):
        def move(self, view):
            return "bid 1"

    found = review(record_of(), bot="ann", reference=CannotBid)
    assert "bid" not in [loss.kind for loss in found.losses]
    assert f"failed at {found.unanswered} of the turns" in found.notes[-1]
    assert capsys.readouterr().err.count("The reference, CannotBid, failed: KeyError") == 1
    with pytest.raises(Refused, match="gave no legal move"):
        review(record_of(), bot="ann", reference=Illegal)


def test_what_cannot_be_reviewed_is_refused_with_the_reason():
    with pytest.raises(NotFound, match="'house' is not an entrant of match 1-1: name 'ann' or"):
        review(spoiled_record(), bot="house")
    with pytest.raises(InvalidInput, match="different rules"):
        review(record_of(), record_of("standard"), bot="ann")
    with pytest.raises(Refused, match="no game of ann's began"):
        review(Match(terms_of(), dealing_for(terms_of())).end([0], "away"), bot="ann")


def test_one_deal_has_no_interval_and_names_nothing():
    found = review(record_of(deals=1), bot="ann", reference=Counter, games=1)
    assert {(loss.error, loss.clear) for loss in found.losses} == {(None, False)}


@pytest.mark.parametrize(
    "named",
    [
        ("my_bot.py", "old/my_bot.py"),
        ("bots/new/bot.py", "bots/old/bot.py"),
        ("bot.py?depth=3,caution=1", "bot.py?depth=3,caution=2"),
        ("counter", "counter?CAUTION=0.3"),
    ],
)
def test_a_bot_is_found_by_the_words_that_it_was_played_by(named):
    names = [each.name for each in name_bots(named)]
    record = record_between(names)
    assert [review(record, bot=each, reference=Greedy).bot for each in named] == names


def test_an_entrant_s_name_is_not_read_as_parameters():
    record = record_between(["who?me", "other"])
    assert review(record, bot="who?me", reference=Greedy).bot == "who?me"


def record_between(names):
    classes = [type(name, (Greedy,), {}) for name in names]
    return play(*classes, game=house("single-pack", max_deals=1), games=1, seed=1).record
