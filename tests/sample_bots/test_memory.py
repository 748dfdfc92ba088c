import pytest

from arena.rules import CARDS, GAMES, Game, Phase, Rank, Suit
from sample_bots import Counter
from sample_bots.memory import VOID, Memory
from tests.rules.positions import FLAT, contract, house, position
from tests.sample_bots.games import turns


@pytest.mark.parametrize("name", GAMES)
def test_a_memory_counts_truly_and_is_never_sure_of_what_is_false(name):
    game = Game(house(name, max_deals=2))
    for bot, view, _ in turns(game, [Counter] * 3, seed=3):
        if view.phase is not Phase.PLAY:
            continue
        memory = bot.remember(view)
        assert memory.unseen == {card: view.unseen.count(card) for card in CARDS}
        assert (memory.talon, tuple(memory.trick)) == (view.talon_size, view.trick)
        for seat in set(range(game.rules.seats)) - {view.seat}:
            hand = game.hand(seat)
            assert memory.hand_sizes[seat] == len(hand)
            for suit in Suit:
                for above in (VOID, Rank.QUEEN, Rank.TEN):
                    held = any(card.suit is suit and card.rank > above for card in hand)
                    assert memory.holds(seat, suit, above) != (0 if held else 1)


def test_a_player_who_trumps_is_void_in_the_suit_led():
    hands = {1: "AS AS TS TS KS KS QS QS JS JS 9S 9S", 2: "9H"}
    game = position("partnership", hands, contract(250, "H") + ", play AS, play 9H")
    memory = Memory(game.view(3))
    assert memory.holds(2, Suit.SPADES) == 0
    assert memory.must_trump(2, Suit.SPADES) > 0.9


@pytest.mark.parametrize(("heading", "ruled_out"), [("always", True), ("never", False)])
def test_a_player_who_had_to_head_a_trick_and_did_not_has_nothing_higher(heading, ruled_out):
    rules = house("partnership", heading=heading)
    game = position(rules, FLAT, contract(250, "C") + ", play AD, play 9C, play JD, play KD")
    game.apply("play TS")
    game.apply("play 9S")
    memory = Memory(game.view(1))
    assert (memory.holds(3, Suit.SPADES, above=Rank.TEN) == 0) == ruled_out
