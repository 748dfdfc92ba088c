"""What is up, what is queued, and why."""

from arena.service.play.capacity import Capacity, online
from arena.service.play.counts import counts_of
from arena.service.season import seasons
from arena.store import Party, Season, Store
from arena.store.values import season_of
from arena.v1 import status_pb2

_USUAL_FIXTURES = 20
_MOST_FIXTURES = 10_000


async def summary(store: Store) -> status_pb2.GetStatusResponse:
    health, referees = await store.health(), await store.referees.live()
    runners = sorted(await store.runners.live(), key=lambda runner: runner.name)
    return status_pb2.GetStatusResponse(
        store=status_pb2.StoreStatus(
            server=health.server, memory_bytes=health.memory_bytes, warnings=health.warnings
        ),
        referees=[
            status_pb2.RefereeStatus(
                address=referee.address,
                tables=referee.tables,
                bots=len(referee.presence.bots),
                draining=referee.presence.draining,
                given_back_ms=round(referee.presence.stalled * 1000),
            )
            for referee in sorted(referees, key=lambda referee: referee.address)
        ],
        workers=await store.workers.live(),
        bots_online=len(online(referees)),
        matches_playing=sum(r.tables for r in referees) + sum(r.tables for r in runners),
        fixtures_waiting=await store.queue.depth(),
        tasks_queued=await store.workers.queued(),
        runners=[
            status_pb2.RunnerStatus(
                name=each.name,
                slots=each.slots,
                slots_taken=each.taken,
                problem=each.problem,
                given_back_ms=round(counts_of(each).given_back * 1000),
            )
            for each in runners
        ],
        bots_uploaded=len(await store.uploads.current()),
        trials_waiting=await store.trials.waiting(),
        pass_ms=round(await store.workers.longest_pass() * 1000),
    )


async def show(store: Store, fixtures: int = 0) -> status_pb2.GetStatusResponse:
    """The summary, and why each held season and each of the oldest waiting fixtures waits."""
    report, capacity = await summary(store), await Capacity.read(store)
    waiting = await _oldest(store, min(fixtures or _USUAL_FIXTURES, _MOST_FIXTURES))
    names = await store.bots.names({bot for _, party in waiting for bot in party})
    for match, party in waiting:
        report.waiting.add(
            match=match,
            season=await store.seasons.name(season_of(match)),
            bots=[names[bot] for bot in party],
            reason=capacity.why_waiting(match, party, names),
        )
    for season in await store.seasons.open():
        if reason := await _why_held(store, season):
            report.held_seasons.add(season=season.name, reason=reason)
    return report


async def _why_held(store: Store, season: Season) -> str:
    if season.halted == "paused":
        report = await seasons.summary(store, season)
        if left := report.fixtures - report.played:
            return f"it is paused, with {left:,} of its fixtures to play"
        return "" if season.bots else "it is paused"
    if season.halted or season.bots:
        return ""
    if obstacle := (await seasons.show(store, season.name)).held_up_by:
        return f"it cannot begin: {obstacle}"
    if await store.now() > season.due:
        return "no worker has begun it yet"
    return f"it waits for its {'deadline' if season.due == season.deadline else 'start'}"


async def _oldest(store: Store, count: int) -> list[tuple[str, Party]]:
    # The oldest so many fixtures are all of the oldest so many parties.
    parties: list[Party] = []
    async for page in store.queue.pages():
        parties += page.parties
        if len(parties) >= count:
            break
    return await store.queue.heads(dict.fromkeys(parties[:count], count), most=count)
