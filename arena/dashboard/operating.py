"""The operator's page."""

from arena.dashboard.pages import page
from arena.dashboard.rendering import Data
from arena.dashboard.visits import Visit
from arena.service import status
from arena.wire.plain import plain

_FIXTURES = 50


@page("/operator", "operator.html", current=True)
async def operator(visit: Visit) -> Data:
    visit.require_organiser()
    store = visit.store
    report, suspects = await status.show(store, _FIXTURES), await store.queue.suspects()
    return plain(report) | {
        "failing": [
            {"match": each.match, "failures": each.failures, "reason": each.reason}
            for each in suspects[:_FIXTURES]
        ]
    }


ROUTES = operator.routes()
