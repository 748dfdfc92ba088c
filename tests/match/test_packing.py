from pathlib import Path

import pytest

from arena.errors import InvalidInput
from arena.local import play
from arena.match import pack_record, seal, unpack_record, unseal, verify
from arena.rules import GAMES
from tests.match.playing import new_match, play_deal, record_of, spoiled_record, terms_of


def comes_back(record):
    data = seal(record).data
    return unpack_record(pack_record(data)) == data


@pytest.mark.parametrize("game", GAMES)
def test_a_record_of_any_game_comes_back_byte_for_byte(game):
    assert comes_back(record_of(game, faulty=0.02))


@pytest.mark.parametrize("mirrored", [False, True])
def test_discarded_and_mirrored_games_come_back(mirrored):
    assert comes_back(spoiled_record(mirrored))


def test_a_walkover_and_a_deal_with_no_move_come_back():
    assert comes_back(new_match(terms_of()).end([0], "gone"))
    match = new_match(terms_of())
    play_deal(match)
    match.next_game().deal()
    assert comes_back(match.end([1], "a line\nand another"))


@pytest.mark.parametrize("bot", ["random", "greedy"])
def test_a_game_leaves_room_for_its_log_entry_in_two_kilobytes(bot):
    record = play(bot, bot, games=4, seed=1, jobs=1).record
    assert len(pack_record(seal(record).data)) / 4 < 1300


def test_what_the_first_release_stored_still_unpacks_and_verifies():
    packed = bytes.fromhex(Path(__file__).with_name("packed_record.hex").read_text())
    assert verify(unseal(unpack_record(packed))[0]) > 100


def test_an_unknown_form_is_named():
    with pytest.raises(InvalidInput, match="this release does not know"):
        unpack_record(b"\x03")
