"""Taking a seat: the pages and forms of practice games. Bots move when a game is looked at."""

import asyncio
from time import monotonic

from msgspec.structs import replace
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from arena.dashboard import matches, practice_table, rendering, sample_moves
from arena.dashboard.forms import Done, Sent, anyone, form
from arena.dashboard.pages import API, page
from arena.dashboard.rendering import Data
from arena.dashboard.signing_in import local_address
from arena.dashboard.visits import Visit, site_of, visit_of
from arena.errors import NotFound, Refused
from arena.league.from_record import games_won
from arena.rules import GAMES, Move, Ruleset, game_named
from arena.rules.describe import players
from arena.rules.narration import side_names
from arena.samples import samples
from arena.service.access import managed_bot, require_token
from arena.service.practice import tables
from arena.service.practice.game import PracticeGame, opponent_of
from arena.service.viewing.watching import Spot, WatchedMatch, as_watched
from arena.store import Store
from arena.store.practice import PracticeTurn
from arena.store.tokens import holder_of

_PATIENCE_SECONDS, _POLL_SECONDS = 1.0, 0.03
"""A page waits so long for the bots. Then it shows how far they have got, and is asked again."""


@page("/play", "practice.html")
async def lobby(visit: Visit) -> Data:
    store, caller = visit.store, visit.caller
    bots = await tables.uploads_open_to(store, caller)
    in_play = await store.practice.in_play(await store.now())
    own = (
        {caller.bot, *(b.id for b in bots if b.owner and b.owner == caller.owner)} if caller else ()
    )
    return {
        "games": [
            {
                "name": name,
                "players": players(rules),
                "auction": rules.has_auction,
                "cards": len(rules.pack),
            }
            for name, rules in GAMES.items()
        ],
        "samples": list(samples()),
        "usual": Ruleset.default_bot,
        "asked": visit.query.get("bot", ""),
        "uploads": [{"name": b.name, "own": b.id in own, "allowed": b.practice} for b in bots],
        "tables": [
            {
                "id": each.id,
                "game": each.rules.name,
                "opponent": await opponent_of(store, each),
                "began": each.began,
                "over": each.id not in in_play,
            }
            for each in (await store.practice.of(holder_of(caller)) if caller else ())
        ],
    }


@form("/play", lobby, by=anyone)
async def sit_down(sent: Sent) -> Done:
    kind, _, name = sent.text("opponent").partition(":")
    rules = game_named(sent.text("game"))
    partner = sent.text("partner") or rules.default_bot
    sample, bot = ("", name) if kind == "bot" else (name, "")
    id = await tables.start(
        sent.store, sent.visit.caller, sent.host, rules, partner=partner, sample=sample, bot=bot
    )
    return _back_to(id)


@form("/play/bots/{bot:name}/allow", lobby, call="AllowPractice", by=require_token)
async def allow(sent: Sent) -> Done:
    bot = await managed_bot(sent.store, sent.caller, sent.path["bot"])
    bot = await tables.allow(sent.store, bot, sent.ticked("allowed"))
    who = "Anybody who can see it" if bot.practice else "Only its owner and staff"
    return Done(
        f"{who} may now play against {bot.name}.", to=local_address(sent.text("next") or "/play")
    )


@page("/play/{id}", "practice_table.html")
async def table(visit: Visit) -> Data:
    game, obstacle = await tables.find(visit.store, visit.caller, visit.path["id"]), ""
    try:
        game = await _play_on(visit.store, game)
    except Refused as refusal:
        obstacle = str(refusal)
    asked = visit.query.get("hint") == str(len(game.turns))
    hint = await sample_moves.hint(game) if asked else []
    return {**practice_table.drawn(game, hint), "obstacle": obstacle}


@form("/play/{id}/move", table, by=anyone)
async def move(sent: Sent) -> Done:
    """It names the turn for which it is meant, so no other is ever taken by mistake."""
    store, caller, id = sent.store, sent.visit.caller, sent.path["id"]
    moves, turn = [sent.text(name) for name in sent.fields if "move" in name], sent.text("turn")
    game = await tables.find(store, caller, id)
    if turn == str(len(game.turns)) and not game.over:
        await tables.check_may_go_on(store, caller, game)
        practice_table.check(game, moves)
        if await game.add(store, *map(PracticeTurn, moves)):
            return _back_to(id)
    made = await store.practice.turns(id, int(turn)) if turn.isdecimal() and len(turn) < 9 else []
    if not moves or [each.move for each in made[: len(moves)]] != moves:
        raise Refused("the game has moved on since then, so here is how it stands")
    return _back_to(id)


@form("/play/{id}/resign", table, by=anyone)
async def resign(sent: Sent) -> Done:
    await tables.resign(sent.store, sent.visit.caller, sent.path["id"])
    return _back_to(sent.path["id"])


@page("/play/{id}/replay", "replay.html")
async def replay(visit: Visit) -> Data:
    return {**matches.replay_of(await _ended(visit)), "has_record": False}


async def _replayed_deal(request: Request) -> Response:
    visit = await visit_of(request)
    match, spot = await _ended(visit), Spot(visit.path["game"], visit.path["deal"])
    return rendering.json_response(await site_of(request).deals.get(match, spot, open_hands=True))


async def _ended(visit: Visit) -> WatchedMatch:
    game = await tables.find(visit.store, visit.caller, visit.path["id"])
    if not game.over:
        raise NotFound
    match = as_watched(record := game.record())
    sides, won = side_names(game.names, game.setup.rules.sides), games_won(record, 1)
    heading = replace(
        match.heading,
        id=f"practice-{game.setup.id}",
        seating="team",
        bots=tuple(sides),
        games=1,
        won=tuple(won[side] for side in range(len(sides))),
    )
    return WatchedMatch(heading, match.fixture, match.league, record)


async def _play_on(store: Store, game: PracticeGame) -> PracticeGame:
    """Until the person has a choice to make, or the page has waited long enough."""
    until, called = monotonic() + _PATIENCE_SECONDS, False
    while monotonic() < until:
        if practice_table.must_decline(practice_table.view_of(game)):
            turn, called = PracticeTurn(Move.DECLINE), False
        elif game.bots_seat is None:
            break
        elif game.setup.upload:
            if not called:
                await tables.call_runner(store, game.setup)
            called = True
            await asyncio.sleep(_POLL_SECONDS)
            await game.catch_up(store)
            continue
        else:
            turn = PracticeTurn(await sample_moves.next_move(game))
        if not await game.add(store, turn):
            game = await PracticeGame.read(store, game.setup.id)
    return game


def _back_to(id: str) -> Done:
    return Done(to=f"/play/{id}#table")


FORMS = [sit_down, allow, move, resign]
ROUTES = [
    *(route for each in (lobby, table, replay) for route in each.routes()),
    Route(f"{API}/matches/practice-{{id}}/replay/{matches.SPOT}", _replayed_deal),
]
