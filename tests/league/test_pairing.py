from collections import Counter
from itertools import pairwise
from random import Random

import pytest

from arena.errors import InvalidInput
from arena.league.pairing import PATIENCE, Candidate, pair

SAMPLES = [Candidate(f"sample {n}", 1300 + 200 * n, 10, sample=True) for n in range(3)]


def bot(name, rating=1500, error=50, **more):
    return Candidate(name, rating, error, **more)


def parties(bots, size=2, seed=0, **options):
    return [set(party) for party in pair(bots, size, Random(seed), **options)]


def ladder(bots, size, pairings):
    """One pairing at a time. Yields the party, and the bots as they stand after it."""
    rng = Random(1)
    for _ in range(pairings):
        (party,) = pair(bots, size, rng, most=1)
        bots = [
            each._replace(waited=0, recent=(tuple(set(party) - {each.bot}), *each.recent[:3]))
            if each.bot in party
            else each._replace(waited=each.waited + 1)
            for each in bots
        ]
        yield frozenset(party), bots


def test_near_ratings_meet():
    bots = [bot("a", 1000), bot("b", 2000), bot("c", 1050), bot("d", 2050)]
    for seed in range(10):
        assert sorted(map(sorted, parties(bots, seed=seed))) == [["a", "c"], ["b", "d"]]


def test_wide_intervals_play_first():
    bots = [*(bot(f"old {n}") for n in range(20)), bot("new", error=400), bot("vague", error=200)]
    for seed in range(10):
        chosen = parties(bots, seed=seed, most=2)
        assert "new" in chosen[0]
        assert "vague" in chosen[0] | chosen[1]


@pytest.mark.parametrize("size", [2, 3, 4])
def test_every_available_bot_gets_a_match_within_a_bounded_number_of_pairings(size):
    wanted = [bot(f"new {n}", error=500, owner=f"owner {n}") for n in range(6)]
    dull = [bot(f"dull {n}", 4000 * n, error=1, owner="one owner") for n in range(6)]
    longest = max(
        each.waited
        for _, bots in ladder([*wanted, *dull, *SAMPLES], size, 200)
        for each in bots
        if not each.sample
    )
    assert PATIENCE * 15 <= longest <= (PATIENCE + 1) * 15


def test_no_one_pair_is_repeated():
    bots = [bot("a", error=300), bot("b", error=300), *(bot(name, 1900) for name in "cdef")]
    played = [party for party, _ in ladder(bots, 2, 60)]
    assert all(one != other for one, other in pairwise(played))
    assert max(Counter(played).values()) <= 20


def test_a_pair_meets_again_rather_than_not_play():
    assert parties([bot("a", recent=(("b",),)), bot("b", recent=(("a",),))]) == [{"a", "b"}]


def test_bots_of_one_owner_meet_only_if_that_is_allowed():
    twins = [bot("a", owner="x"), bot("b", owner="x")]
    assert parties(twins) == []
    assert parties(twins, same_owner=True) == [{"a", "b"}]
    assert len(parties([*twins, *SAMPLES])) == 2


def test_samples_play_only_when_an_entrant_needs_an_opponent():
    assert parties(SAMPLES) == []
    assert parties([bot("a"), bot("b", 2500), *SAMPLES]) == [{"a", "b"}]
    assert parties([bot("a"), *SAMPLES]) == [{"a", "sample 1"}]
    assert parties([bot("a"), *SAMPLES], 4) == [{"a", *(each.bot for each in SAMPLES)}]


def test_the_ladder_stays_connected_to_the_samples():
    apart = [bot(name, group=1) for name in "abcd"]
    assert any(party - set("abcd") for party in parties([*apart, *SAMPLES], most=1))
    vague = SAMPLES[1]._replace(error=200)
    assert vague.bot in parties([*(bot(name) for name in "abcd"), vague], most=1)[0]


@pytest.mark.parametrize("size", [2, 3, 4])
def test_a_thousand_bots_are_shared_out_by_the_rules(size):
    rng = Random(size)
    owners = {str(n): str(rng.randrange(300)) for n in range(1000)}
    bots = [bot(n, rng.gauss(1500, 400), rng.uniform(0, 400), owner=owners[n]) for n in owners]
    chosen = pair(bots, size, Random(0))
    seated = [name for party in chosen for name in party]
    assert len(seated) == len(set(seated)) > 990
    assert all(len({owners[name] for name in party}) == size for party in chosen)


def test_too_few_bots_make_no_party_and_a_wrong_size_is_refused():
    assert parties([]) == parties([bot("a"), bot("b")], 3) == []
    with pytest.raises(InvalidInput, match="not 17"):
        parties([], 17)
