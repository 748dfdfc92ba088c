"""Whether Redis would take a write, found without making one."""

from arena.errors import Unavailable
from arena.store.database import Database

_WRITES_NOTHING = "#!lua\nreturn 1"
"""With no `no-writes` flag, it is refused whenever a write would be."""


async def write_refusal(database: Database) -> str:
    """Why it would not, or nothing if it would."""
    try:
        await database.call("EVAL", _WRITES_NOTHING, 0)
    except Unavailable as refusal:
        return str(refusal)
    return ""
