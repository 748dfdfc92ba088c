from collections import Counter
from hashlib import shake_256

from arena.games import Chance


def test_each_draw_is_the_next_key_of_the_stream():
    stream, chance = shake_256(b"a seed").digest(32), Chance("a seed")
    keys = [int.from_bytes(stream[:16]), int.from_bytes(stream[16:])]
    assert [chance.choice(range(1000)) for _ in keys] == [key % 1000 for key in keys]


def test_a_weighted_choice_follows_its_weights():
    drawn = Counter(Chance(str(seed)).choice("abcd", [0.7, 0, 0.3, 0]) for seed in range(4000))
    assert drawn.keys() == {"a", "c"}
    assert 2700 < drawn["a"] < 2900
