"""All of OpenSpiel's games that can be hosted, against OpenSpiel itself."""

import subprocess
import sys
from itertools import islice
from random import Random
from xml.etree import ElementTree

import pyspiel
import pytest

from arena.errors import InvalidInput
from arena.games import Chance, find_game
from arena.games.engine import new_engine
from arena.games.rules import MOVES_A_SAVE, places_by
from arena.match import (
    Dealing,
    Match,
    Player,
    Terms,
    pack_record,
    seal,
    unpack_record,
    unseal,
    verify,
)
from arena.openspiel import moves_of, state_of
from arena.openspiel.catalogue import hostable

SVG = "{http://www.w3.org/2000/svg}"


def played(rules, seed=0):
    """The record of one game at random, with a look at the views of some turns."""
    players = tuple(Player(f"bot {number}") for number in range(rules.sides))
    match, chooser = (
        Match(Terms("1-1", rules, players, 1), Dealing.from_seed(seed, rules.sides)),
        Random(seed),
    )
    while not match.over:
        (timed := match.next_game()).deal()
        if timed.game.deals < 3:
            assert timed.game.view(timed.seat).legal == timed.game.legal
            timed.game.picture(reveal=False)
        while timed.game.seat is not None:
            assert timed.answer(chooser.choice(timed.game.legal), 0) is None
    assert timed.game.picture(reveal=True).text
    return match.end()


def in_openspiel(name, record):
    """The end of that game in a state of OpenSpiel's own, with the chance that the manual gives."""
    state, chance = pyspiel.load_game(name).new_initial_state(), Chance("")
    for number, deal in enumerate(record.games[0].deals, 1):
        chance.reseed(record.dealing.seed(1, 1, number))
        for move in [None] * (number == 1) + deal.each_move():
            if move:
                state.apply_action(moves_of(state)[move])
            while state.is_chance_node():
                state.apply_action(chance.choice(*zip(*state.chance_outcomes(), strict=True)))
    return state


def test_there_are_about_seventy():
    assert len(hostable()) >= 70


@pytest.mark.long
@pytest.mark.parametrize("name", hostable())
def test_a_game_ends_with_openspiels_returns_and_its_record_verifies(name):
    rules = find_game(f"openspiel:{name}")
    data = seal(record := played(rules)).data
    assert b'"format":2' in data
    assert unpack_record(pack_record(data)) == data
    assert verify(unseal(data)[0]) >= len(record.games[0].deals)
    assert all(len(deal.each_move()) <= MOVES_A_SAVE for deal in record.games[0].deals)

    state = in_openspiel(name, record)
    assert state.is_terminal()
    places, scores = record.by_side(1)
    by_seat = [scores[rules.side_of(seat)] for seat in range(rules.seats)]
    assert by_seat == pytest.approx(state.returns(), abs=1e-6)
    assert places == places_by(state.returns()[: rules.sides])
    assert min(scores) >= rules.worst_score - 1e-6


@pytest.mark.parametrize("name", ["spades", "euchre", "bridge"])
def test_partners_are_sides(name):
    rules = find_game(f"openspiel:{name}")
    assert (rules.seats, rules.sides, rules.partner_of(1)) == (4, 2, 3)


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("goofspiel", "is not played in turns"),
        ("hanabi", "is co-operative"),
        ("blackjack", "has only one player"),
        ("tarok", "does not state its chances"),
        ("conect_four", "did you mean 'connect_four'"),
        ("connect_four(row=5)", "no option 'row'; did you mean 'rows'"),
        ("connect_four(rows=many)", "rows takes a value like 6, not 'many'"),
        ("go(komi=nan)", "komi takes a value like 7.5, not 'nan'"),
        ("misere(game=chess)", r"game takes a value like NAME\(\), not 'chess'"),
        ("kuhn_poker(players=99)", "OpenSpiel cannot load"),
        ("connect_four(rows=5", "write connect_four"),
        ("efg_game(filename=/etc/hostname)", "cannot be given a file"),
        ("misere(game=efg_game(filename=x))", "cannot be given a file"),
        ("", "name one of OpenSpiel's games"),
    ],
)
def test_any_other_game_is_refused_with_the_reason(name, reason):
    with pytest.raises(InvalidInput, match=reason):
        find_game(f"openspiel:{name}")


def test_a_missing_extra_is_named():
    script = (
        "import sys; sys.modules['pyspiel'] = None; from arena.__main__ import main\n"
        "sys.argv[1:] = ['rules', 'show', 'openspiel:chess']; main()"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ran.returncode == 1
    assert "need the extra `openspiel`" in ran.stderr


@pytest.mark.parametrize(
    ("typed", "name", "seats"),
    [
        ("Connect_Four(rows=6)", "connect_four", 2),
        ("connect_four(x_in_row=3, rows=5)", "connect_four(rows=5,x_in_row=3)", 2),
        ("kuhn_poker(players=5)", "kuhn_poker(players=5)", 5),
        ("turn_based_simultaneous_game(game=oshi_zumo())", None, 2),
    ],
)
def test_options_are_as_openspiel_writes_them(typed, name, seats):
    rules = find_game(f"openspiel:{typed}")
    assert (rules.name, rules.seats) == (f"openspiel:{name or typed}", seats)
    assert find_game(rules.name) == rules
    assert verify(played(rules))


@pytest.mark.parametrize("name", ["backgammon", "chess", "einstein_wurfelt_nicht"])
def test_a_bot_can_rebuild_the_state_of_a_game_that_hides_nothing(name):
    game = new_engine(find_game(f"openspiel:{name}"))
    game.begin("seed")
    while game.seat is not None:
        state = state_of(game.view(game.seat))
        assert (str(state), tuple(moves_of(state))) == (game.picture(reveal=True).text, game.legal)
        game.apply(game.legal[-1])


class Dealt(Chance):
    """Chance that gives these outcomes, in order."""

    outcomes = ()

    def choice(self, items, weights=None):
        self.draws += 1
        return self.outcomes[self.draws - 1]


def all_that_is_shown(name, outcomes, seat, monkeypatch):
    monkeypatch.setattr("arena.games.running.Chance", Dealt)
    monkeypatch.setattr(Dealt, "outcomes", outcomes)
    game = new_engine(find_game(f"openspiel:{name}"))
    game.begin("")
    return game.view(seat), game.picture(reveal=False), game.picture(reveal=True)


@pytest.mark.parametrize(
    ("name", "outcomes"),
    [
        ("hearts", [1, *range(52)]),
        ("spades", list(range(52))),
        ("bridge", list(range(52))),
        ("leduc_poker(players=3)", [0, 2, 4]),
        ("liars_dice(players=2,numdice=2)", [0, 1, 2, 3]),
    ],
)
def test_other_seats_cards_change_nothing_that_a_seat_or_a_spectator_is_shown(
    name, outcomes, monkeypatch
):
    other = [*outcomes[:-2], outcomes[-1], outcomes[-2]]
    if name.startswith("liars"):
        other[-1] = 5
    *shown, revealed = all_that_is_shown(name, outcomes, 0, monkeypatch)
    *also_shown, also_revealed = all_that_is_shown(name, other, 0, monkeypatch)
    assert shown == also_shown
    assert revealed != also_revealed


def pictures(name, reveal):
    """After each move of a game: its engine, and the texts and the circles of its drawing."""
    game, chooser = new_engine(find_game(f"openspiel:{name}")), Random(3)
    while not game.over:
        game.begin(str(game.deals))
        while game.seat is not None:
            game.apply(chooser.choice(game.legal))
            yield game, ElementTree.fromstring(game.picture(reveal=reveal).svg)


def test_connect_four_is_drawn_with_a_disc_for_each_move():
    for game, drawing in pictures("connect_four", reveal=False):
        letters = [text.text for text in drawing.iter(f"{SVG}text") if text.text in "xo"]
        assert (len(letters), letters.count("o")) == (game.moves, game.moves // 2)
        assert sum("stroke" in disc.attrib for disc in drawing.iter(f"{SVG}circle")) == 1


def test_chess_is_drawn_with_each_piece_of_its_position():
    for game, drawing in islice(pictures("chess", reveal=False), 80):
        board = game.picture(reveal=False).text.split()[0]
        pieces = [text for text in drawing.iter(f"{SVG}text") if not text.text.isalnum()]
        colours = ["#fff" if letter.isupper() else "#111" for letter in board if letter.isalpha()]
        assert [piece.get("fill") for piece in pieces] == colours


@pytest.mark.parametrize("reveal", [False, True])
def test_hearts_is_drawn_with_hands_face_up_only_in_a_replay(reveal):
    for game, drawing in pictures("hearts", reveal):
        if (plays := game.moves - 12) > 0:
            on_the_table = (plays - 1) % 4 + 1
            faces = sum(text.text in "♣♦♥♠" for text in drawing.iter(f"{SVG}text")) // 2
            assert len(list(drawing.iter(f"{SVG}rect"))) == 1 + 52 - plays + on_the_table
            assert faces == on_the_table + reveal * (52 - plays)
    assert game.moves == 64
