"""Who may upload to which bot, and whether there is room."""

import math

from arena.errors import NotFound, OverLimit, quoted
from arena.limits import MIB, limits
from arena.names import check_name
from arena.service import bots
from arena.service.access import require_in_play
from arena.service.uploading.uploads import managed
from arena.store import Bot, Caller, Store


async def admit(store: Store, caller: Caller, name: str) -> Bot:
    """The bot; or, with no id, the one that would be registered."""
    try:
        bot = await managed(store, caller, name)
    except NotFound:
        owner = await bots.check_may_register(store, caller)
        return Bot("", check_name(name), owner=owner)
    require_in_play(bot)
    return bot


async def check_trials(store: Store, bot: Bot) -> None:
    if bot.id and await store.uploads.trials_of(bot.id) >= (most := limits().trials):
        raise OverLimit(
            f"{quoted(bot.name)} has {most:,} uploads whose trials have not ended, which is "
            "the limit (ARENA_MAX_TRIALS): wait for one of them"
        )


async def check_room(store: Store, bot: Bot, size: int) -> None:
    """Each upload counts in whole MiB, so that the quota bounds their number too."""
    if bot.owner:
        sharers = [each.id for each in await store.bots.of_owner(bot.owner)]
    else:
        sharers = [bot.id] if bot.id else []
    used = sum(math.ceil(each / MIB) for each in await store.uploads.sizes(sharers))
    if used * MIB + size > (most := limits().stored_bytes):
        raise OverLimit(
            f"there is no room for this: the {'owner' if bot.owner else 'bot'}'s uploads take "
            f"{used:,} MiB of {most / MIB:,g}. Ask the organiser to raise "
            "ARENA_MAX_STORED_BYTES"
        )
