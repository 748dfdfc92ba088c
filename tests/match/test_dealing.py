import hashlib
from collections import Counter
from itertools import permutations

import pytest

from arena.match import Dealing, commitment_to
from arena.rules import GAMES, cards

DEALING = Dealing("00" * 31 + "01", ("ab12", ""))
PACK = GAMES["partnership"].pack


def as_the_manual_says(rules, secret, nonces, attempt, game, deal):
    ranks = "ATKQJ987"[: "ATKQJ987".index(rules.lowest_rank) + 1]
    pack = [rank + suit for suit in "SHDC" for rank in ranks for _ in range(rules.copies)]
    text = "/".join([secret, ",".join(nonces), str(attempt), str(game), str(deal)])
    stream = hashlib.shake_256(text.encode("ascii")).digest(16 * len(pack))
    keyed = [(int.from_bytes(stream[16 * i : 16 * i + 16], "big"), i) for i in range(len(pack))]
    return [pack[i] for _, i in sorted(keyed)]


def chi_square(counts, cells):
    expected = sum(counts.values()) / len(cells)
    return sum((counts[cell] - expected) ** 2 / expected for cell in cells)


@pytest.mark.parametrize("rules", GAMES.values(), ids=GAMES)
def test_the_shuffle_is_the_one_in_the_manual(rules):
    for numbers in ((1, 1, 1), (2, 10, 31)):
        expected = as_the_manual_says(rules, DEALING.secret, DEALING.nonces, *numbers)
        assert DEALING.shuffle(rules.pack, *numbers) == expected


def test_the_commitment_is_the_hash_of_the_secrets_bytes():
    assert commitment_to(DEALING.secret) == hashlib.sha256(bytes(31) + b"\x01").hexdigest()


def test_every_order_of_a_small_pack_is_as_likely():
    pack = cards("AS AH AD AC")
    counts = Counter(tuple(DEALING.shuffle(pack, 1, 1, deal)) for deal in range(24_000))
    assert 6.9 < chi_square(counts, list(permutations(pack))) < 49.7  # 23 degrees of freedom


def test_every_card_is_as_likely_in_every_place():
    pack = GAMES["single-pack"].pack
    counts = Counter(
        cell for game in range(4000) for cell in enumerate(DEALING.shuffle(pack, 1, game, 1))
    )
    cells = [(place, card) for place in range(32) for card in pack]
    # For whole permutations the mean is 32 * 31 = 992, and the deviation 45.
    assert 850 < chi_square(counts, cells) < 1135


def test_the_secret_each_nonce_and_each_number_change_the_cards():
    secret = DEALING.secret
    packs = [
        DEALING.shuffle(PACK, 1, 1, 1),
        Dealing("00" * 32, DEALING.nonces).shuffle(PACK, 1, 1, 1),
        *(
            Dealing(secret, nonces).shuffle(PACK, 1, 1, 1)
            for nonces in (("ab13", ""), ("ab12", "00"), ("", "ab12"), ("ab", "12"))
        ),
        *(
            DEALING.shuffle(PACK, *numbers)
            for numbers in ((2, 1, 1), (1, 2, 1), (1, 1, 2), (1, 1, 11), (1, 11, 1), (11, 1, 1))
        ),
    ]
    assert len(set(map(tuple, packs))) == len(packs)
    assert all(Counter(pack) == Counter(PACK) for pack in packs)
