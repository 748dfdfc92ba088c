"""Who may sit down against which bot, at how many tables, and which runner plays an upload."""

import secrets
from collections import Counter

from msgspec.structs import replace

from arena.errors import Forbidden, InvalidInput, NotFound, OverLimit, Refused, either, quoted
from arena.games.rules import Rules
from arena.limits import limits
from arena.match import SECRET_BYTES
from arena.samples import samples
from arena.service.access import may_manage, require_in_play, require_token
from arena.service.assignments import baselines
from arena.service.practice.game import PracticeGame
from arena.store import Bot, Caller, Store
from arena.store.practice import PracticeSetup, PracticeTurn
from arena.store.tokens import hashed, holder_of

_STRANGER = "host:"


async def allow(store: Store, bot: Bot, allowed: bool) -> Bot:
    """Say whether others who can see it may play against its upload."""
    require_in_play(bot)
    return await store.bots.update(bot.id, lambda now: replace(now, practice=allowed))


async def uploads_open_to(store: Store, caller: Caller | None) -> list[Bot]:
    """`store` is as the caller sees it."""
    if caller is None:
        return []
    current, baseline_bots = await store.uploads.current(), await _baselines(store)
    bots = await store.bots.all()
    return [bot for bot in bots if bot.id in current and _is_open(bot, caller, baseline_bots)]


async def start(
    store: Store,
    caller: Caller | None,
    host: str,
    rules: Rules,
    *,
    partner: str,
    sample: str = "",
    bot: str = "",
) -> str:
    """Against the upload of a `bot`, or else a `sample`. Returns the game's id."""
    for name in (partner,) if bot else (partner, sample):
        if name not in samples():
            raise InvalidInput(f"{quoted(name)} is no sample bot: choose {either(samples())}")
    opponent, upload = await _upload(store, caller, bot, rules) if bot else (sample, "")
    holder = holder_of(caller) if caller else _STRANGER + hashed(host)
    id, secret = secrets.token_hex(12), secrets.token_hex(SECRET_BYTES)
    while True:
        now = await store.now()
        in_play = await store.practice.in_play(now)
        _check_room(Counter(in_play.values()), holder)
        setup = PracticeSetup(id, holder, rules, opponent, upload, partner, secret, now)
        if await store.practice.add(setup, in_play):
            return id


async def find(store: Store, caller: Caller | None, id: str) -> PracticeGame:
    """A stranger's game is for whoever has its id, which cannot be guessed."""
    game = await PracticeGame.read(store, id)
    holder = game.setup.holder
    if not holder.startswith(_STRANGER) and holder != holder_of(require_token(caller)):
        raise NotFound("there is no such game")
    return game


async def check_may_go_on(store: Store, caller: Caller | None, game: PracticeGame) -> None:
    """An owner who closes a bot to others closes it at once."""
    if game.setup.upload:
        await _open_bot(store, caller, game.names[1])


async def resign(store: Store, caller: Caller | None, id: str) -> None:
    while not (game := await find(store, caller, id)).over:
        await game.add(store, PracticeTurn(resigns=True))


async def call_runner(store: Store, setup: PracticeSetup) -> None:
    """A game goes to the same runner each time, which may still have its sandboxes."""
    runner = await _runner(store, setup.opponent, setup.upload, setup.id)
    await store.practice.call(runner, setup.id)


async def _upload(store: Store, caller: Caller | None, name: str, rules: Rules) -> tuple[str, str]:
    bot = await _open_bot(store, caller, name)
    if not (hash := await store.uploads.current_of(bot.id)):
        raise Refused(
            f"{quoted(bot.name)} has no upload that has passed its trial. A bot on your own "
            "machine can be played there, with `arena play you my_bot.py`"
        )
    if not bot.plays(rules):
        raise Refused(f"{quoted(bot.name)} plays only {', '.join(bot.games)}")
    await _runner(store, bot.id, hash, "")
    return bot.id, hash


async def _open_bot(store: Store, caller: Caller | None, name: str) -> Bot:
    if caller is None:
        raise Forbidden("sign in to play against an uploaded bot")
    require_in_play(bot := await store.bots.named(name))
    if not _is_open(bot, caller, await _baselines(store)):
        raise Forbidden(f"the owner of {quoted(bot.name)} does not let others play against it")
    return bot


def _is_open(bot: Bot, caller: Caller, baseline_bots: set[str]) -> bool:
    return bot.practice or bot.id in baseline_bots or may_manage(caller, bot)


async def _baselines(store: Store) -> set[str]:
    return set().union(*map(baselines.practice_bots, await store.assignments.all()))


async def _runner(store: Store, bot: str, hash: str, game: str) -> str:
    if not (upload := await store.uploads.get(bot, hash)):
        raise Refused("that upload has been erased")
    able = [
        runner.id
        for runner in await store.runners.live()
        if runner.slots and upload.language in ("", *runner.runtime.get("languages", ()))
    ]
    if not able:
        raise Refused("no runner can run that bot at the moment")
    return min(able, key=lambda runner: hashed(runner + game))


def _check_room(in_play: Counter[str], holder: str) -> None:
    stranger = holder.startswith(_STRANGER)
    if in_play[holder] >= (most := limits().practice_games):
        whose = "visitors from your address have" if stranger else "you have"
        way_out = ", or sign in" if stranger else ""
        raise OverLimit(f"{whose} {most:,} games in play: finish or resign one{way_out}")
    if in_play.total() >= (most := limits().all_practice_games):
        raise OverLimit(f"all {most:,} tables are taken: try again later")
    strangers = sum(count for each, count in in_play.items() if each.startswith(_STRANGER))
    if stranger and strangers >= most // 2:
        raise OverLimit(f"all {most // 2:,} tables for visitors are taken: sign in, or try later")
