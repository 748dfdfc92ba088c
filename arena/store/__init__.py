"""Redis, which holds all state. No other package knows a key.

Any call may be repeated, since a reply can be lost: every write is idempotent, and one that
touches several keys is a Lua script that checks first and writes second. The scripts keep fences,
leases and queues, and compare and set; Python decides the rest. Keys hold ids, never names. Every
failure of Redis is raised as `Unavailable`.
"""

from arena.store.courses import Assignment, Course
from arena.store.owners import Owner
from arena.store.scripts import LEASE_SECONDS, MOST_FIXTURES
from arena.store.store import Store
from arena.store.upload_values import Upload
from arena.store.values import (
    Bot,
    Caller,
    Fixture,
    League,
    Lease,
    LiveReferee,
    Opening,
    Party,
    Placement,
    Presence,
    Progress,
    Season,
    Suspect,
    party_of,
)

__all__ = [
    "LEASE_SECONDS",
    "MOST_FIXTURES",
    "Assignment",
    "Bot",
    "Caller",
    "Course",
    "Fixture",
    "League",
    "Lease",
    "LiveReferee",
    "Opening",
    "Owner",
    "Party",
    "Placement",
    "Presence",
    "Progress",
    "Season",
    "Store",
    "Suspect",
    "Upload",
    "party_of",
]
