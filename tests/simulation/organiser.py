"""An organiser who pauses seasons, voids matches and makes challenges, all through the storm."""

import asyncio
from contextlib import suppress

from arena.errors import OverLimit, Refused, Unavailable
from arena.service.access import ORGANISER
from arena.service.play import challenges
from arena.service.season import rulings


async def meddle(world, seconds):
    store, random, until = world.store, world.random, world.loop.time() + seconds
    while world.loop.time() < until:
        await asyncio.sleep(random.uniform(1, 8))
        with suppress(Refused, Unavailable):
            seasons, played = await store.seasons.all(), list(world.promises.results)
            ruling = random.choice([rulings.pause, rulings.resume, rulings.void, rulings.replay])
            world.note("the organiser tries to", ruling.__name__)
            if ruling in (rulings.pause, rulings.resume) and seasons:
                await ruling(store, random.choice(seasons).name)
            elif played:
                await ruling(store, random.choice(played), "a whim")


async def challenge(world, seconds):
    random, until = world.random, world.loop.time() + seconds
    while world.loop.time() < until:
        await asyncio.sleep(random.uniform(5, 30))
        one, other = random.sample([bot.name for bot in world.bots.values() if bot.sound], 2)
        with suppress(OverLimit, Refused, Unavailable):
            await challenges.create(world.store, ORGANISER, "two-handed", one, [other], 1)


async def resume_all(store):
    for season in await store.seasons.all():
        await rulings.resume(store, season.name)
