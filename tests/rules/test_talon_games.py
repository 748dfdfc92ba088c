"""Two-handed and single-pack. Hearts are trump, and seat 1 takes the tricks."""

import pytest

from arena.rules import GAMES, EventKind, Game, Move, MoveKind, cards
from tests.rules.positions import happened, house, melded, play, play_out, position, taken

LOSERS = "9S 9S JS JS 9D 9D 9C 9C JC JC QC QC"
SPARES = "TS TS TD TD TC TC"


def holding(hand, rules="two-handed", *, turned="JH", draws="", **more):
    """Seat 1 holds these cards and enough tens to make up a hand, and seat 0 can beat nothing."""
    held = (cards(hand) + cards(SPARES))[:12]
    return position(rules, {1: " ".join(held), 0: LOSERS}, turned=turned, draws=draws, **more)


def win(game, lead):
    """Seat 1 takes a trick with this card. Returns what it may announce."""
    game.apply(f"play {lead}")
    game.apply(next(move for move in game.legal if move.card in cards(LOSERS)))
    assert game.seat == 1
    return [move for move in game.legal if move not in (Move.DECLINE, Move.CLAIM)]


def until_the_last_draw(game):
    while not (game.view(0).talon_size == 2 and game.legal[0] is Move.DECLINE):
        game.apply(game.legal[0])
    return game


@pytest.mark.parametrize(
    ("name", "order"), [("two-handed", "11110000" * 3), ("single-pack", "1110001100111000")]
)
def test_cards_go_out_in_packets_and_the_next_is_turned_for_trump(name, order):
    game = Game(GAMES[name])
    pack = game.rules.pack
    game.deal(pack)
    assert game.hand(1) == tuple(pack[place] for place, seat in enumerate(order) if seat == "1")
    view = game.view(1)
    assert (view.turned_card, view.trump) == (pack[len(order)], pack[len(order)].suit)
    assert (game.seat, view.talon_size) == (1, len(order))


@pytest.mark.parametrize(
    ("name", "turned", "points"),
    [("two-handed", "9H", 10), ("single-pack", "7H", 10), ("single-pack", "9H", 0)],
)
def test_the_dealer_scores_a_turned_dix_at_once(name, turned, points):
    game = position(name, turned=turned)
    assert game.view(1).running_scores == (points, 0)
    assert play_out(game).scores == (taken(game)[0] + points, taken(game)[1])


def test_any_card_may_be_played_while_the_talon_lasts():
    game = play(holding("AS"), "play AS")
    assert set(game.view(0).playable) == set(cards(LOSERS))


def test_the_winner_is_asked_with_nothing_to_meld_and_then_draws_first():
    game = holding("AS AS AD AD KD KD", draws="KS QD")
    assert win(game, "AS") == []
    assert (game.legal, len(game.hand(1))) == (("decline", "claim"), 11)
    game.apply("decline")
    draws = [(e.seat, e.cards, e.seen_by) for e in happened(game, EventKind.DRAW)]
    assert draws == [(1, ("KS",), (1,)), (0, ("QD",), (0,))]


def test_the_last_draw_is_shown_and_the_loser_takes_the_turned_card():
    game = until_the_last_draw(position("two-handed", turned="JH"))
    winner = game.seat
    game.apply("decline")
    first, second = happened(game, EventKind.DRAW)[-2:]
    assert (first.seat, first.seen_by) == (winner, ())
    assert (second.seat, second.cards, second.seen_by) == (1 - winner, ("JH",), ())
    assert game.view(0).turned_card is None


def test_after_the_talon_there_are_no_melds_and_one_must_follow_or_trump():
    game = play(until_the_last_draw(position("two-handed", turned="JH")), "decline")
    while game.seat is not None:
        view = game.view(game.seat)
        assert {move.kind for move in game.legal} == {MoveKind.PLAY, MoveKind.CLAIM}
        if view.trick:
            follow, trump = (
                {card for card in view.hand if card.suit == suit}
                for suit in (view.trick[0].suit, "H")
            )
            assert set(view.playable) == (follow or trump or set(view.hand))
        game.apply(game.legal[0])


def test_one_meld_is_announced_a_trick_and_scores_at_once():
    game = holding("KS QS KD QD AC AC")
    assert win(game, "TS") == ["meld marriage S", "meld marriage D"]
    game.apply("meld marriage D")
    assert game.legal[0].kind is MoveKind.PLAY
    assert (game.view(0).meld_points, game.view(0).face_up[1]) == ((0, 20), ("KD", "QD"))
    assert "play KD" in game.legal


def test_a_marriage_may_grow_into_a_run_which_scores_in_full():
    game = holding("AH TH KH QH JH AC")
    for meld in ("royal-marriage", "run"):
        win(game, "TS")
        game.apply(f"meld {meld}")
    assert melded(game, 1) == [("royal-marriage", 40), ("run", 150)]


def test_a_runs_king_and_queen_cannot_be_married_later_even_to_a_spare():
    game = holding("AH TH KH QH JH KH", draws="AC AC")
    win(game, "TS")
    game.apply("meld run")
    assert win(game, "TS") == []


def test_runs_do_not_double():
    game = holding("AH AH TH TH KH KH QH QH JH JH", turned="9H")
    assert win(game, "TS") == ["meld run", "meld royal-marriage"]


@pytest.mark.parametrize(
    ("hand", "meld", "points"),
    [("AS AH AD AC " * 2, "aces-around", [100, 1000]), ("QS JD " * 2, "pinochle", [40, 300])],
)
def test_arounds_and_pinochles_grow_into_doubles(hand, meld, points):
    game = holding(hand)
    for name in (meld, f"double-{meld}"):
        win(game, "TS")
        game.apply(f"meld {name}")
    assert [each for _, each in melded(game, 1)] == points
    assert not [move for move in win(game, "TD") if meld in move]


def test_two_pinochles_already_scored_cannot_be_joined():
    game = holding("QS QS JD JD")
    for _ in range(2):
        win(game, "TS")
        game.apply("meld pinochle")
    assert not [move for move in win(game, "TD") if "pinochle" in move]


def test_a_melded_card_serves_again_in_another_class_and_is_taken_for_choice():
    game = holding("KS QS QS JD AC AC", draws="KS AD")
    for meld in ("marriage S", "pinochle"):
        win(game, "TS")
        game.apply(f"meld {meld}")
    assert game.view(0).face_up[1] == ("KS", "QS", "JD")
    assert "meld marriage S" in win(game, "TD")


def all_kings_and_queens_melded(spare):
    hands = {1: f"KS KH KD KC QS QH QD QC TS TS TD {spare}", 0: LOSERS.replace("QC QC", "JD JD")}
    game = position("two-handed", hands, turned="JH", draws="AC AC AD AD")
    for meld in ("kings-around", "queens-around"):
        win(game, "TS")
        game.apply(f"meld {meld}")
    return game


def test_a_meld_needs_a_card_that_has_not_been_melded():
    assert win(all_kings_and_queens_melded("TD"), "TD") == []


def test_a_meld_takes_an_unmelded_twin_if_that_lets_it_score():
    game = all_kings_and_queens_melded("QD")
    assert win(game, "TD") == ["meld marriage D"]
    game.apply("meld marriage D")
    assert game.view(0).face_up[1].count("QD") == 2


def test_of_two_twins_that_could_stand_in_the_first_does():
    hands = {1: "KS KH KD KC QS QH QD QC TS TS KD QD", 0: LOSERS.replace("QC QC", "JD JD")}
    game = position("two-handed", hands, turned="JH", draws="AC AC TD AD")
    for meld, lead in [("kings-around", "TS"), ("queens-around", "TS"), ("marriage D", "TD")]:
        win(game, lead)
        game.apply(f"meld {meld}")
    assert [game.view(0).face_up[1].count(card) for card in ("KD", "QD")] == [2, 1]


def test_of_two_melded_twins_that_could_serve_the_earlier_does():
    game = holding("KS KS QS QS JD JD", draws="AC AC AD AD AS AS")
    for meld, lead in [("marriage S", "TS"), ("marriage S", "TS"), ("pinochle", "TD")]:
        win(game, lead)
        game.apply(f"meld {meld}")
    # The queen that is played is the earlier, so the one that is left was in no pinochle.
    assert "meld pinochle" in win(game, "QS")


def test_a_meld_uses_cards_still_held():
    assert win(holding("KS QS AC AC AD AD"), "KS") == []


def test_of_two_identical_cards_the_one_melded_is_played_first():
    game = holding("KS KS QS QS AC AC")
    win(game, "TS")
    game.apply("meld marriage S")
    assert "meld marriage S" in win(game, "KS")
    assert game.view(0).face_up[1] == ("QS",)


def test_of_two_melded_twins_the_earlier_is_played_first():
    game = holding("KS KS QS QS JD JD", draws="AC AC AD AD AS AS")
    for meld, lead in [("pinochle", "TS"), ("marriage S", "TS"), ("marriage S", "TD")]:
        win(game, lead)
        game.apply(f"meld {meld}")
    # The queen that is left has never been in a pinochle.
    assert "meld pinochle" in win(game, "QS")


def test_a_dix_scores_ten_once_and_uses_the_turns_announcement():
    game = holding("9H KS QS AC AC AD", draws="AD AS")
    assert win(game, "TS") == ["meld marriage S", "meld dix", "exchange"]
    game.apply("meld dix")
    assert (game.view(0).meld_points, game.legal[0].kind) == ((0, 10), MoveKind.PLAY)
    assert win(game, "TS") == ["meld marriage S"]


def test_the_dix_may_be_exchanged_for_the_turned_card_which_is_unmelded():
    game = holding("9H 9H KH AC AC AD", turned="QH", draws="AD AS")
    win(game, "TS")
    view = play(game, "exchange").view(0)
    assert (view.turned_card, view.meld_points) == ("9H", (0, 10))
    assert (view.known[1], view.face_up[1]) == (("QH",), ())
    assert win(game, "TS") == ["meld royal-marriage", "meld dix"]


def test_a_dix_that_lies_face_up_cannot_be_exchanged_but_its_twin_can():
    game = holding("9H AC AC AD AD AS", draws="AS KD 9H")
    win(game, "TS")
    game.apply("meld dix")
    assert win(game, "TS") == []
    game.apply("decline")
    assert win(game, "TD") == ["meld dix", "exchange"]
    view = play(game, "exchange").view(0)
    assert (view.face_up[1], view.meld_points) == (("9H",), (0, 20))


def test_in_the_single_pack_it_is_the_seven_that_is_exchanged():
    hands = {1: "AS 7H 9H 8S 8D 8C 7D 7C", 0: "7S"}
    game = position("single-pack", hands, "play AS, play 7S, exchange", turned="AH")
    assert (game.view(0).turned_card, game.view(0).meld_points) == ("7H", (0, 10))


def test_after_an_exchange_at_the_last_draw_the_loser_takes_the_dix():
    draws = "AS TS KS QS JS AD TD KD QD JD " * 2 + "9H 9H"
    game = until_the_last_draw(position("two-handed", turned="AH", draws=draws))
    winner = game.seat
    game.apply("exchange")
    last = happened(game, EventKind.DRAW)[-1]
    assert (last.seat, last.cards, "AH" in game.hand(winner)) == (1 - winner, ("9H",), True)


def test_a_free_dix_leaves_the_announcement():
    game = holding("9H KH AC AC AD AD", house("two-handed", free_dix=True), turned="QH")
    win(game, "TS")
    play(game, "exchange, meld royal-marriage")
    assert (game.view(0).meld_points, game.legal[0].kind) == ((0, 50), MoveKind.PLAY)


@pytest.mark.parametrize(("name", "total"), [("two-handed", 250), ("single-pack", 130)])
def test_cards_count_11_10_4_3_2_and_the_last_trick_10(name, total):
    game = play_out(position(name))
    values = {"A": 11, "T": 10, "K": 4, "Q": 3, "J": 2}
    for trick in game.view(0).tricks[:-1]:
        assert trick.points == sum(values.get(card[0], 0) for card in trick.cards)
    assert sum(taken(game)) == total


@pytest.mark.parametrize(("before", "places"), [(968, (2, 1)), (967, (1, 2))])
def test_a_claim_wins_with_the_target_and_loses_without(before, places):
    game = holding("KS QS", scores=(0, before))
    win(game, "TS")
    play(game, "meld marriage S, claim")
    assert (game.over, game.places, game.scores) == (True, places, (0, before + 32))
    assert [event.kind for event in game.events[-2:]] == [EventKind.CLAIM, EventKind.SCORE]


def test_a_claim_is_judged_by_the_target_that_has_risen():
    game = play_out(position("two-handed", scores=(1000, 1000)))
    game.deal(game.rules.pack)
    assert (game.seat, game.scores[0] >= 1000) == (0, True)
    assert play(game, "claim").places == (2, 1)


def test_a_right_claim_beats_a_higher_score():
    game = holding("", turned="9H", scores=(999, 988))
    win(game, "TS")
    assert (play(game, "claim").scores, game.places) == ((1009, 1000), (2, 1))


def test_without_a_claim_whoever_alone_has_the_target_wins():
    game = play_out(position("two-handed", scores=(0, 999)))
    assert (game.over, game.places) == (True, (2, 1))


@pytest.mark.parametrize(
    ("best", "target"), [(1000, 1250), (1249, 1250), (1250, 1500), (1600, 1750)]
)
def test_if_both_have_it_the_target_rises_by_250_until_it_is_above_every_score(best, target):
    made = play_out(position("two-handed")).scores
    game = play_out(position("two-handed", scores=(best - made[0], 1000 - made[1])))
    game.deal(game.rules.pack)
    assert game.view(0).target == target
