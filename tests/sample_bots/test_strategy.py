"""Seat 0 deals, so seat 1 speaks first, and leads unless another wins the auction."""

import pytest

from arena.rules import Move
from sample_bots import Counter, Greedy, RandomBot
from tests.rules.positions import FLAT, contract, house, position
from tests.sample_bots.games import choice, choices, seated

RUN_AND_ACES = "AH TH KH QH JH 9H AS AD AC 9S 9D 9C"


# The auction


def test_random_passes_or_bids_the_minimum():
    view, bot = position("partnership").view(1), seated(RandomBot)
    assert {bot.move(view) for _ in range(200)} == {"pass", "bid 250"}


@pytest.mark.parametrize("bot", [Greedy, Counter])
def test_a_strong_hand_is_bid_by_the_smallest_step_and_a_poor_one_is_passed(bot):
    assert choice(bot, position("partnership", {2: RUN_AND_ACES}, "bid 300")) == "bid 310"
    assert choice(bot, position("partnership", {2: RUN_AND_ACES}, "bid 600")) == "pass"
    assert choice(bot, position("partnership", FLAT)) == "pass"


@pytest.mark.parametrize("bot", [Greedy, Counter])
def test_the_suit_of_a_run_is_named(bot):
    game = position("partnership", {1: RUN_AND_ACES}, "bid 250, pass, pass, pass")
    assert choice(bot, game) == "trump H"


@pytest.mark.parametrize("bot", [Greedy, Counter])
def test_a_hand_with_no_marriage_does_not_bid_where_trump_needs_one(bot):
    hand = {1: "AS AS AH AH AD AD AC AC 9S 9H 9D 9C"}
    assert choice(bot, position("partnership", hand)) == "bid 250"
    assert choice(bot, position(house("partnership", needs_marriage=True), hand)) == "pass"


def test_counter_does_not_raise_its_partner_once_the_opponents_are_out():
    game = position("partnership", {1: RUN_AND_ACES}, "bid 250, pass, bid 260, pass")
    assert (choice(Greedy, game), choice(Counter, game)) == ("bid 270", "pass")


def test_counter_opens_a_fair_hand_to_save_its_partner_from_being_stuck():
    fair = "AH TH KH QH 9H AS KS QS JD 9D JC 9C"
    assert choice(Counter, position("partnership", {2: fair}, "pass")) == "bid 250"
    assert choice(Counter, position("partnership", {3: fair}, "pass, pass")) == "pass"


# Passing and conceding


def test_counter_passes_the_bidder_different_trumps_and_then_aces():
    hands = {3: "TH TH JH AC KS QS JS 9S KD QD 9D 9C"}
    game = position("standard", hands, contract(250, "H"))
    assert choices(Counter, game, 4) == ["give TH", "give JH", "give TH", "give AC"]


def test_counter_passes_back_losers_and_keeps_its_meld():
    hands = {1: "AH TH KH QH JH QS JD AS KC 9C TD 9S", 3: "AH TH 9H AC"}
    gifts = ", give AH, give TH, give 9H, give AC"
    game = position("standard", hands, contract(250, "H") + gifts)
    assert set(choices(Counter, game, 4)) == {"give KC", "give 9C", "give TD", "give 9S"}


@pytest.mark.parametrize(("hands", "move"), [(FLAT, "concede"), ({1: RUN_AND_ACES}, "decline")])
def test_counter_concedes_only_a_hopeless_contract(hands, move):
    game = position(house("partnership", may_concede=True), hands, contract(250, "H"))
    assert choice(Counter, game) == move
    assert choice(Greedy, game) == choice(RandomBot, game) == "decline"


# Tricks


def last_to_play(trick):
    """Seat 0 has the ace, ten and nine of spades. Its partner plays the second card."""
    hands = dict(enumerate(trick.split(), 1)) | {0: "AS TS 9S"}
    plays = "".join(f", play {card}" for card in trick.split())
    return position("partnership", hands, contract(250, "C") + plays)


@pytest.mark.parametrize("bot", [Greedy, Counter])
def test_a_lost_trick_gets_the_lowest_card(bot):
    assert choice(bot, last_to_play("AS JS QS")) == "play 9S"


@pytest.mark.parametrize("bot", [Greedy, Counter])
def test_a_trick_is_taken_with_the_lowest_card_that_will_do(bot):
    assert choice(bot, last_to_play("KS JS QS")) == "play TS"


def test_counter_gives_points_to_its_partners_trick():
    game = last_to_play("JS AS QS")
    assert (choice(Greedy, game), choice(Counter, game)) == ("play 9S", "play TS")


def test_counter_does_not_lead_an_ace_to_be_trumped():
    hands = {
        0: "AD AD TS TS JS JS QS QS JC JC QC QC",
        1: "AS AS AC AH 9S 9S 9D 9D JD JD QD QD",
        2: "9H 9H JH JH QH TD TD KD KD KC 9C 9C",
        3: "KS KS AH TH TH KH KH QH AC TC TC KC",
    }
    tricks = ", play 9S, play 9H, play KS, play JS, play 9H, play QH, play JC, play AH"
    game = position("partnership", hands, contract(250, "H") + tricks)
    assert (choice(Greedy, game), choice(Counter, game)) == ("play AS", "play AC")


def test_counter_does_not_lead_away_its_meld_where_the_first_card_is_no_part_of_it():
    hand = {1: "AS AH AD AC JS JS 9S 9S 9D 9D JC 9C"}
    for counts, leads_an_ace in ((True, True), (False, False)):
        rules = house("four-handed", first_card_melds=counts)
        game = position(rules, hand, "decline, decline, decline", turned="KH")
        assert choice(Counter, game).startswith("play A") == leads_an_ace


# The talon


def has_taken_a_trick(hand, rules="two-handed", **setting):
    """Hearts are trump, and seat 1 may now announce."""
    hands = {1: f"AC {hand}", 0: "9C"}
    return position(rules, hands, "play AC, play 9C", turned="TH", **setting)


@pytest.mark.parametrize("bot", [RandomBot, Greedy, Counter])
def test_the_dix_is_exchanged_for_the_dealers_card(bot):
    assert choice(bot, position("three-handed", {1: "9H"}, turned="AH")) == "exchange"


@pytest.mark.parametrize("bot", [Greedy, Counter])
def test_a_dix_is_exchanged_rather_than_only_shown(bot):
    game = has_taken_a_trick("9H TS TS JS JS 9S 9S TD TD 9D 9D")
    assert choice(bot, game) == "exchange"


def test_counter_announces_the_marriage_before_the_run_to_score_both():
    game = has_taken_a_trick("AH TH KH QH JH JS JS 9S 9S 9D 9D")
    assert choice(Greedy, game) == "meld run"
    assert choice(Counter, game) == "meld royal-marriage"


def test_counter_announces_a_free_dix_before_its_meld():
    rules = house("two-handed", free_dix=True)
    game = has_taken_a_trick("9H KS QS JS JS 9S 9S TD TD 9D 9D", rules)
    assert choices(Counter, game, 2) == ["exchange", "meld marriage S"]


def test_counter_keeps_the_cards_of_a_meld_that_it_has_yet_to_announce():
    hands = {1: "AC", 0: "JD QS KC AS AS TS TS AD AD TD TD TC"}
    game = position("two-handed", hands, "play AC", turned="TH")
    assert choice(Greedy, game) == "play JD"
    assert choice(Counter, game) not in ("play JD", "play QS")


@pytest.mark.parametrize("bot", [RandomBot, Greedy, Counter])
def test_the_game_is_claimed_with_the_target_and_not_a_point_short(bot):
    assert choice(bot, has_taken_a_trick("", scores=(0, 989))) is Move.CLAIM
    assert choice(bot, has_taken_a_trick("", scores=(0, 988))) is not Move.CLAIM
