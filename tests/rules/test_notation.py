import copy
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.errors import InvalidInput
from arena.rules import CARDS, Card, EventKind, Move, MoveKind, Suit, cards, suit
from arena.rules.moves import read_move

WORDS = ["bid", "play", "give", "meld", "trump", "marriage", "pass", "run", "AS", "10h", "♠", "250"]
TEXTS = st.text() | st.lists(st.sampled_from(WORDS) | st.text(max_size=2), max_size=4).map(" ".join)


def test_cards_are_read_in_any_case_with_tens_commas_and_symbols():
    assert cards(" 10h,q♠ ,\tjD\nA♣\ufe0f") == ("TH", "QS", "JD", "AC")


def test_ranks_run_ace_ten_king_queen_jack_nine_eight_seven():
    assert sorted(cards("7S KS 9S AS JS 8S QS TS"), reverse=True) == [r + "S" for r in "ATKQJ987"]


@pytest.mark.parametrize("text", ["H", "h", "♥", "hearts", " Heart "])
def test_a_suit_is_its_letter_symbol_or_name(text):
    assert suit(text) is Suit.HEARTS


@pytest.mark.parametrize(
    ("text", "move"),
    [
        ("Play 10h", Move.play(Card("TH"))),
        (" give  q♠ ", Move.give(Card("QS"))),
        ("BID 0250", Move.bid(250)),
        ("trump hearts", Move.trump(Suit.HEARTS)),
        ("meld Marriage h", Move.announce("marriage", Suit.HEARTS)),
        ("meld double pinochle", Move.announce("double-pinochle")),
        ("Pass", Move.PASS),
    ],
)
def test_a_move_is_read_leniently_and_is_one_object(text, move):
    assert Move(text) is move


def test_a_move_equals_its_notation_and_knows_its_parts():
    parts = {
        "play AS": (MoveKind.PLAY, "AS", 0, None, ""),
        "bid 250": (MoveKind.BID, None, 250, None, ""),
        "trump S": (MoveKind.TRUMP, None, 0, "S", ""),
        "meld marriage H": (MoveKind.MELD, None, 0, "H", "marriage"),
        "claim": (MoveKind.CLAIM, None, 0, None, ""),
    }
    for text, expected in parts.items():
        move = Move(text)
        assert move == text
        assert (move.kind, move.card, move.points, move.suit, move.meld) == expected


@pytest.mark.parametrize("value", [Move.PASS, Move.bid(300), Move("play AS"), Card("QS")])
def test_moves_and_cards_stay_themselves_when_pickled_or_copied(value):
    assert pickle.loads(pickle.dumps(value)) is value
    assert copy.deepcopy(value) is value


def test_a_move_cannot_be_changed():
    with pytest.raises(AttributeError):
        Move.PASS.points = 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is not a move"),
        ("bid", "is not a move"),
        ("bid 0", "above 0"),
        ("bid -5", "is not a move"),
        ("bid ²", "is not a move"),
        ("bid 9999999999", "at most 9 digits"),
        pytest.param("bid " + "9" * 100_000, "is not a move", id="huge"),
        ("play ZZ", "is not a card"),
        ("trump X", "is not a suit"),
        ("meld marriage", "name the suit"),
        ("meld pinocle", "did you mean 'pinochle'"),
        (None, "not NoneType"),
    ],
)
def test_what_is_not_a_move_is_refused_in_a_short_line(text, message):
    with pytest.raises(InvalidInput, match=message) as refusal:
        Move(text)
    assert len(str(refusal.value)) < 200


def test_strange_bids_do_not_pile_up_in_memory():
    for points in range(10**6, 10**6 + 5000):
        Move(f"bid {points}")
    assert len(read_move.__self__) < 5000


@given(TEXTS)
def test_any_text_is_a_move_that_reads_back_or_is_refused(text):
    try:
        move = Move(text)
    except InvalidInput as error:
        assert str(error).isprintable()  # noqa: PT017
    else:
        assert Move(str(move)) is move


@given(TEXTS | st.text("ATKQJ9871 0,shdc♠♥"))
def test_any_text_is_cards_that_read_back_or_is_refused(text):
    try:
        read = cards(text)
    except InvalidInput as error:
        assert str(error).isprintable()  # noqa: PT017
    else:
        assert set(read) <= set(CARDS)
        assert cards(" ".join(read)) == read


@pytest.mark.parametrize("kind", EventKind)
def test_a_kind_of_event_equals_its_word_and_its_number_and_nothing_else(kind):
    words = [each.name.lower() for each in EventKind]
    for others in (words, [word.replace("_", "-") for word in words], range(1, 19), EventKind):
        expected = [each is kind for each in EventKind]
        assert [kind == other for other in others] == expected
        assert [other != kind for other in others] == [not each for each in expected]
    assert {kind.value: "found"}[kind] == {kind: "found"}[kind.value] == "found"
    assert kind not in (None, "", "nap", str(kind.value))
    assert (kind + 0, f"{kind}") == (kind.value, str(kind.value))


def test_a_kind_of_event_matches_its_word():
    match EventKind.PLAY:
        case "bid" | 4:
            found = "bid"
        case "play":
            found = "play"
    assert found == EventKind.PLAY == MoveKind.PLAY
