"""Matches in play, the hall's screen, and replays."""

from functools import partial
from itertools import islice

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.dashboard import rendering
from arena.dashboard.pages import API, page
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit, site_of, visit_of
from arena.errors import NotFound
from arena.games.rules import MOVES_A_SAVE, PINOCHLE
from arena.match import Record
from arena.service.viewing import watching
from arena.service.viewing.watching import Spot, WatchedMatch
from arena.store import League

_FAULTS_LISTED = 100


@page("/live", "live.html", current=True)
async def live(visit: Visit) -> Data:
    only = await _only_league(visit)
    return {
        "league": only.name if only else "",
        "playing": await watching.in_play(visit.store, only),
        "finished": await watching.lately_finished(visit.store, only),
    }


@page("/hall", "hall.html", current=True)
async def hall(visit: Visit) -> Data:
    """Its data never change, but their stream tells it of an outage at once."""
    only = await _only_league(visit)
    return {"league": only.name if only else ""}


@page("/matches/{match}/live", "watch.html", current=True)
async def watch(visit: Visit) -> Data:
    match = await visit.match(visit.path["match"])
    return {"match": match.heading, "latest": match.latest}


@page("/matches/{match}", "replay.html")
async def replay(visit: Visit) -> Data:
    return replay_of(await visit.match(visit.path["match"]))


def replay_of(match: WatchedMatch) -> Data:
    record = match.record if match.over else None
    return {
        "match": match.heading,
        "latest": match.latest if record else None,
        "has_record": record is not None,
        "reason": record.reason if record else "",
        "fault_count": sum(record.faults()) if record else 0,
        "faults": _faults(record) if record else [],
        "forfeits": _forfeits(record) if record else [],
        "given_back_ms": match.given_back_ms,
        **({} if match.heading.kind == PINOCHLE else {"moves_a_part": MOVES_A_SAVE}),
    }


async def _deal(request: Request, *, open_hands: bool) -> Response:
    visit = await visit_of(request, shared=True)
    spot = Spot(visit.path["game"], visit.path["deal"])
    match = await visit.match(visit.path["match"], for_deal=None if open_hands else spot)
    deal = await site_of(request).deals.get(match, spot, open_hands=open_hands)
    return rendering.json_response(deal)


async def _record(request: Request) -> Response:
    visit = await visit_of(request)
    id = (await visit.match(visit.path["match"])).heading.id
    if not (data := await visit.store.matches.record(id)):
        raise NotFound
    return rendering.download(data, f"match-{id}.json", "application/json")


async def _only_league(visit: Visit) -> League | None:
    name = visit.query.get("league")
    return await visit.store.leagues.named(name) if name else None


def _forfeits(record: Record) -> list[Data]:
    """Those in play. The record's own reason covers the games that never began."""
    games = (each for each in enumerate(record.games, 1) if each[1].forfeit and each[1].deals)
    return [{"game": n, "reason": game.forfeit} for n, game in islice(games, _FAULTS_LISTED)]


def _faults(record: Record) -> list[Data]:
    return [
        {
            "bot": record.names(game)[fault.seat],
            "version": record.terms.players[record.terms.lineup(game)[fault.seat]].version,
            "game": game,
            "deal": deal,
            "move": turn,
            "kind": fault.kind,
            "reason": fault.reason,
        }
        for game, deal, turn, fault in islice(record.each_fault(), _FAULTS_LISTED)
    ]


SPOT = "{game:count}/{deal:count}"
ROUTES = [
    *(route for each in (live, hall, watch, replay) for route in each.routes()),
    Route(f"{API}/matches/{{match}}/live/{SPOT}", partial(_deal, open_hands=False)),
    Route(f"{API}/matches/{{match}}/replay/{SPOT}", partial(_deal, open_hands=True)),
    Route("/matches/{match}/record", _record),
]
