"""Finding the keys that a backup loses, though no part of the store has said that it may."""

from fnmatch import fnmatchcase

from arena.service.backup import back_up, restore
from arena.store.database import key
from arena.store.part import StorePart


def transient_patterns(store):
    for part in vars(store).values():
        if isinstance(part, StorePart):
            yield from map(key, part.transient)


async def lost_keys(store, client, folder, file):
    """The store is backed up, emptied and restored."""
    keys, patterns = set(client.keys()), set(transient_patterns(store))
    await back_up(store, folder, file)
    client.flushall()
    await restore(store, folder, file)
    lost = keys.difference(client.keys())
    return sorted(name for name in lost if not any(fnmatchcase(name, each) for each in patterns))
