"""How a leased match ends when a bot is absent, wherever it is refereed."""

import asyncio
import threading
from dataclasses import dataclass

import pytest
from msgspec.structs import replace

from arena.match import unseal
from arena.service.play import open_match
from arena.service.play.counts import PlayCounts
from arena.service.play.hosting import Absent, HostedMatch
from arena.service.play.open_match import cost_of_absence


@dataclass
class NobodyComes:
    name: str = "referee"

    def admit(self, opened):
        return opened.bots

    async def gather(self, bots, offer, on_fault):
        raise Absent([0], "it stayed away")

    async def close(self, ends):
        self.ends = ends


@pytest.mark.parametrize(("games", "loop_goes_on"), [(2, False), (100, True)])
async def test_the_loop_goes_on_while_a_long_record_is_sealed_and_packed(
    stage, store, monkeypatch, games, loop_goes_on
):
    loop, went_on = asyncio.get_running_loop(), []

    def watched(work):
        def once_the_loop_has_run(argument):
            loop.call_soon_threadsafe((ran := threading.Event()).set)
            went_on.append(ran.wait(10 if loop_goes_on else 0.05))
            return work(argument)

        return once_the_loop_has_run

    for name in ("seal", "pack_record"):
        monkeypatch.setattr(open_match, name, watched(getattr(open_match, name)))
    await stage.season("ab", games=games)
    await stage.connect("ab")
    await stage.work()
    [lease], venue = await stage.leases(), NobodyComes()
    await HostedMatch(lease, store, venue, lambda call: call(), PlayCounts(), 0).run()

    assert went_on == [loop_goes_on] * 2
    record, digest = unseal(await store.matches.record(lease.match))
    assert (len(record.games), venue.ends[1].won, venue.ends[1].digest) == (games, games, digest)


@pytest.mark.parametrize(
    ("terms", "circumstances", "cost"),
    [
        ({}, {"begun": False}, "forfeit"),
        ({"house": "1"}, {"begun": True}, "house failed"),
        ({}, {"begun": True, "uploaded_since": ["1"]}, "nothing"),
        ({"house": "2"}, {"begun": True, "uploaded_since": ["2"]}, "forfeit"),
        ({"season": ""}, {"begun": False}, "dropped"),
        ({"season": ""}, {"begun": True}, "forfeit"),
        ({"season": ""}, {"begun": True, "gave_way": True}, "excused"),
    ],
)
async def test_what_an_absence_costs(stage, store, terms, circumstances, cost):
    await stage.season("ab")
    agreed = await store.seasons.terms_of(await store.seasons.fixture("1-1"))
    assert cost_of_absence(["1"], replace(agreed, **terms), **circumstances) == cost
