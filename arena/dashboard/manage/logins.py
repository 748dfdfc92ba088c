"""The logins of an import, which have the only copy of its tokens.

They are kept before the arena hears of the tokens, so none is lost with a reply or a process. For
an hour the session that made them can download them again, and nobody else can read them.
"""

from collections.abc import Sequence

import msgspec

from arena.dashboard.manage.courses import course_of
from arena.dashboard.visits import Visit
from arena.files.roster_logins import LoginRow


async def keep(visit: Visit, logins: Sequence[LoginRow]) -> None:
    every = msgspec.json.encode([*await kept(visit), *logins])
    await visit.store.sessions.seal(await _secret(visit), every)


async def kept(visit: Visit) -> list[LoginRow]:
    """The last of each person's that works."""
    sealed = await visit.store.sessions.unseal(await _secret(visit))
    logins = msgspec.json.decode(sealed or b"[]", type=list[LoginRow])
    unknown = set(await visit.store.tokens.unknown([each.token for each in logins]))
    return list({each.who: each for each in logins if each.token not in unknown}.values())


async def _secret(visit: Visit) -> str:
    return f"logins {(await course_of(visit)).id} {visit.credential}"
