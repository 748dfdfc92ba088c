import pytest

from arena.errors import InvalidInput
from arena.rules import EventKind, IllegalMove, Suit, cards, legal_plays, trick_winner
from tests.rules.positions import FLAT, contract, happened, house, play, position


@pytest.mark.parametrize(
    ("trick", "winner"),
    [
        ("KH TH QH JH", 1),
        ("9H AD AC", 0),
        ("AH 9S AH", 1),
        ("AH 9S JS AH", 2),
        ("TH AH AH", 1),
        ("AH KS KS", 1),
    ],
)
def test_the_highest_trump_wins_else_the_highest_of_the_suit_led_and_the_first_of_two(
    trick, winner
):
    assert trick_winner(cards(trick), Suit.SPADES) == winner


def test_an_empty_trick_has_no_winner():
    with pytest.raises(InvalidInput):
        trick_winner([], Suit.SPADES)


@pytest.mark.parametrize(
    ("hand", "trick", "never", "trump_lead", "always"),
    [
        ("AS AH AH", "", "AS AH", "AS AH", "AS AH"),
        ("AS AH 9H", "KH", "AH 9H", "AH 9H", "AH"),
        ("AS KH 9H", "KH", "KH 9H", "KH 9H", "KH 9H"),
        ("AS AH 9H", "KH 9S", "AH 9H", "AH 9H", "AH 9H"),
        ("AS 9S AD", "KH", "AS 9S", "AS 9S", "AS 9S"),
        ("AS 9S AD", "KH QS", "AS 9S", "AS 9S", "AS"),
        ("JS 9S AD", "KH QS", "JS 9S", "JS 9S", "JS 9S"),
        ("AS KS 9S AD", "QS KS", "AS KS 9S", "AS", "AS"),
        ("JS 9S AD", "KS", "JS 9S", "JS 9S", "JS 9S"),
        ("AD 9C", "KH QS", "AD 9C", "AD 9C", "AD 9C"),
        ("AD 9C", "KS", "AD 9C", "AD 9C", "AD 9C"),
    ],
)
def test_heading_says_which_cards_may_be_played(hand, trick, never, trump_lead, always):
    for heading, allowed in {"never": never, "trump-lead": trump_lead, "always": always}.items():
        rules = house("partnership", heading=heading)
        assert legal_plays(rules, cards(hand), cards(trick), Suit.SPADES) == cards(allowed)


def test_a_trump_nine_that_takes_three_aces_takes_their_points_and_leads():
    hands = {1: "AC", 2: "AC", 3: "AD", 0: "9S 9S AS AS TS TS KS KS QS QS JS JS"}
    hands[3] += " AD TD TD KD KD QD QD JD JD 9D 9D"
    game = position(house("partnership", min_bid=10), hands, contract(10, "S"))
    play(game, "play AC, play AC, play AD, play 9S")
    (trick,) = happened(game, EventKind.TRICK)
    assert (trick.seat, trick.points, game.seat) == (0, 30, 0)


@pytest.mark.parametrize(
    ("moves", "move", "message"),
    [
        ("play KH", "play 9C", "seat 2 played 9C but must follow hearts: TH or QH"),
        ("play KH", "play QH", "seat 2 played QH but must beat KH: TH"),
        ("play AD", "play 9C", "seat 2 played 9C but must play a trump: TS or QS"),
        ("play KH", "play AH", "seat 2 played AH but does not hold it"),
        ("play KH", "pass", "seat 2 answered 'pass' but must play a card: TH"),
        ("play KH", "play 10h", "seat 2 answered 'play 10h' but must write it as 'play TH'"),
    ],
)
def test_a_refusal_says_whose_fault_it_is_and_what_to_do(moves, move, message):
    heading = "never" if "follow" in message else "always"
    game = position(house("partnership", heading=heading), FLAT, f"{contract(250, 'S')}, {moves}")
    with pytest.raises(IllegalMove) as refusal:
        game.apply(move)
    assert str(refusal.value) == message
