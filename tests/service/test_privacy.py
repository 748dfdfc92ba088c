from arena.rules import GAMES
from arena.service import bots, leagues
from arena.service.access import ORGANISER
from arena.service.people import owners
from arena.service.privacy import leagues_seen_by
from arena.store import Caller
from arena.v1 import leagues_pb2


async def test_a_private_league_is_for_the_organiser_its_entrants_and_their_owners(store):
    callers = {"stranger": None, "organiser": ORGANISER}
    for name in ("in", "out"):
        owner = await store.tokens.caller((await owners.create(store, f"{name} owner"))[1])
        token = (await bots.register(store, f"{name} bot", owner=owner.owner)).token
        callers |= {f"{name} owner": owner, f"{name} bot": await store.tokens.caller(token)}
    callers["ticket"] = Caller("ticket", callers["in bot"].bot)
    await leagues.create(store, "hush", GAMES["standard"], leagues_pb2.LeagueSettings(private=True))
    await store.leagues.enter(await store.leagues.named("hush"), [callers["in bot"].bot])

    seen = {
        who: [league.name for league in await leagues_seen_by(store, caller)]
        for who, caller in callers.items()
    }
    insiders = ("organiser", "in owner", "in bot")
    assert seen == {who: ["main", "hush"] if who in insiders else ["main"] for who in callers}
