"""Bots' choices in the fixed positions, in real sandboxes."""

import asyncio
import resource
from hashlib import sha256

import pytest

from arena.games import find_game
from arena.league.copies import FAULT, same_moves, why_incomparable
from arena.local.positions import choices_of, choices_of_given_bots
from arena.rules import GAMES
from arena.sandbox import Launch, RunnableBot
from tests.sandbox.bench import moving
from tests.sandbox.conftest import bench, runtime  # noqa: F401
from workers.runner import fingerprints

TWO_HANDED = GAMES["two-handed"]


@pytest.fixture
def choices(bench):  # noqa: F811
    async def ask(code, rules=TWO_HANDED):
        slot = bench.new_slot()
        bot = await bench.prepared(slot, code)
        await slot.aclose()
        return await asyncio.to_thread(choices_of, bench.new_slot(), bot, rules)

    return ask


async def test_a_bot_chooses_the_same_on_any_runner_and_forced_moves_say_nothing(choices):
    by_hash = "return min(view.legal, key=lambda move: hash(str(move)))"
    one = await choices(moving(by_hash))
    assert (len(one), min(one)) == (200, 0)
    assert one == await choices(moving(f"1 / (len(view.legal) - 1); {by_hash}"))
    assert not same_moves(one, [0] * 200)


@pytest.mark.long
async def test_chance_crashes_and_slowness_are_told_from_choices(choices, monkeypatch):
    game = find_game("openspiel:connect_four")
    at_random = await choices(moving("return self.rng.choice(view.legal)", "games = ['*']"), game)
    assert why_incomparable(at_random) == "it plays at random"
    assert set(await choices(moving("os._exit(1)"))) == {FAULT}
    monkeypatch.setattr("arena.local.positions._SECONDS", 0)
    assert await choices(moving("pass")) == [0]


async def test_the_positions_change_only_with_the_method_of_fingerprints(bench):  # noqa: F811
    """If this fails, raise `_FINGERPRINT_METHOD`, or kept fingerprints will match no new ones."""
    given = await asyncio.to_thread(choices_of_given_bots, bench.new_slot(), TWO_HANDED, "c")
    last = given["a bot that takes the last legal move"]
    assert not why_incomparable(given["the starter"])
    assert sha256(bytes(last)).hexdigest()[:8] == "9fdd5770"


async def test_code_that_uses_up_its_readers_time_stops_nothing_else(tmp_path, monkeypatch):
    for number in range(4):
        (tmp_path / f"{number}.py").write_text("a,\n" * 349_000)
    bot = RunnableBot(Launch("bot", (), tmp_path), reads_lines=True)
    monkeypatch.setitem(fingerprints._READING_LIMITS, resource.RLIMIT_CPU, 1)
    assert await fingerprints._read_code(bot, "0.py", TWO_HANDED) is None
