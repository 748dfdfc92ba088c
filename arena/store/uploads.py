"""Each bot's uploads, and which of them plays. The files are in `UploadFolder`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, Self

import msgspec
from msgspec.structs import replace

from arena.files.uploads.archive import Packed
from arena.store.database import Command, Database, key
from arena.store.leagues import entrants_key
from arena.store.part import Dump, StorePart, Transaction, as_dict
from arena.store.upload_values import Upload, fields_of, read_upload
from arena.store.values import LABEL_LENGTH, Bot, is_stand_in, real_id

RETIRED = "the bot was retired"
"""Why each of its unfinished trials failed."""


class BotChange(Transaction):
    """A change to one bot and its uploads."""

    bot: Bot

    @classmethod
    async def of(cls, database: Database, bot: str) -> Self:
        change = cls(database)
        change.bot = msgspec.json.decode(await change.read("HGET", key("bots"), bot), type=Bot)
        return change

    async def upload(self, hash: str) -> Upload | None:
        fields = await self._database.call("HGETALL", name := key("upload", self.bot.id, hash))
        for field in ("state", "times"):  # Nothing that a decision rests on changes without these.
            self.expect(fields.get(field), "HGET", name, field)
        return read_upload(fields) if fields else None

    async def current(self) -> Upload | None:
        hash = await self.read("HGET", key("uploads", "current"), self.bot.id)
        return await self.upload(hash) if hash else None

    def write(self, before: Upload | None, after: Upload) -> None:
        old, name = fields_of(before) if before else {}, key("upload", after.bot, after.hash)
        changed = ((field, new) for field, new in fields_of(after).items() if new != old.get(field))
        self.writes += [("HSET", name, *each) for each in changed]

    def play_by(self, upload: Upload | None, **more: Any) -> None:
        """Make an upload current, or none, and change any `more` of the bot's fields."""
        if upload:
            more |= {"version": upload.label, "games": upload.games}
        bot = replace(self.bot, **more)
        self.writes += [("HSET", key("bots"), bot.id, msgspec.json.encode(bot))]
        self.writes += _current(bot.id, upload)


class Uploads(StorePart):
    async def add(
        self, bot: str, packed: Packed, received: float, sender: str = ""
    ) -> Upload | None:
        """Queue a trial of it, unless it has passed one, and so is made current at once.

        None if the bot is retired. The same content with the same time changes nothing.
        """
        hash, sizes = packed.hash, (packed.size, packed.files)
        new = Upload(bot, hash, packed.entry, *sizes, received, received, "waiting")
        while not (change := await BotChange.of(self._database, bot)).bot.retired:
            before = await change.upload(hash)
            if before and received in before.times:
                return before
            after = _submitted(before or replace(new, language=packed.language), received)
            change.write(before, after := replace(after, sender=sender or after.sender))
            turn = await self._database.call("INCR", key("uploads", "count"))
            change.writes.append(("ZADD", key("bot", bot, "uploads"), turn, hash))
            if not before or before.state == "failed":
                change.writes.append(("HDEL", key("upload", bot, hash), "losses", "deaths"))
                change.writes.append(("ZADD", key("trials"), turn, after.trial))
            elif before.state == "passed" and supersedes(after, await change.current(), [hash]):
                change.play_by(after)
            if await change.commit():
                return after
        return None

    async def current(self) -> dict[str, str]:
        """The hash by which each uploaded bot plays."""
        return dict(await self._database.call("HGETALL", key("uploads", "current")))

    async def languages(self) -> dict[str, str]:
        """That of each bot whose current upload is built from source."""
        return dict(await self._database.call("HGETALL", key("uploads", "languages")))

    async def current_of(self, bot: str) -> str:
        """Empty if it has no upload that plays."""
        return await self._database.call("HGET", key("uploads", "current"), bot) or ""

    async def get(self, bot: str, hash_or_label: str) -> Upload | None:
        if len(hash_or_label) < LABEL_LENGTH:
            return None
        bot = real_id(bot)
        wanted = [each for each in await self.hashes(bot) if each.startswith(hash_or_label)]
        return (await self.get_many(bot, wanted))[0] if len(wanted) == 1 else None

    async def get_many(self, bot: str, hashes: Sequence[str]) -> list[Upload]:
        commands = [("HGETALL", key("upload", bot, hash)) for hash in hashes]
        return list(map(read_upload, await self._database.together(commands)))

    async def hashes(self, bot: str) -> list[str]:
        """In the order of their submission."""
        return list(await self._database.call("ZRANGE", key("bot", bot, "uploads"), 0, -1))

    async def of_stand_ins(self, bots: Iterable[str]) -> dict[str, Upload]:
        """By id, for those of these bots that are stand-ins."""
        found = {id: await self.get(id, id.partition("@")[2]) for id in filter(is_stand_in, bots)}
        return {id: upload for id, upload in found.items() if upload}

    async def versions(self, bot: str) -> list[Upload]:
        """The last to be submitted comes last."""
        return await self.get_many(bot, await self.hashes(bot))

    async def versions_of_many(self, bots: Sequence[str]) -> dict[str, list[Upload]]:
        """Like `versions`, in two round trips, and without what they printed."""
        names = [name for name in Upload.__struct_fields__ if name != "output"]
        listed = await self._database.together(
            [("ZRANGE", key("bot", bot, "uploads"), 0, -1) for bot in bots]
        )
        versions: dict[str, list[Upload]] = {bot: [] for bot in bots}
        for values in await self._database.together(
            [
                ("HMGET", key("upload", bot, hash), *names)
                for bot, hashes in zip(bots, listed, strict=True)
                for hash in hashes
            ]
        ):
            upload = read_upload({n: v for n, v in zip(names, values, strict=True) if v})
            versions[upload.bot].append(upload)
        return versions

    async def choose(self, upload: Upload) -> bool:
        """Make it current. False if it has not passed, or its bot is retired."""
        now = await self._database.now()
        while not (change := await BotChange.of(self._database, upload.bot)).bot.retired:
            if not (stored := await change.upload(upload.hash)) or stored.state != "passed":
                break
            change.write(stored, stored.asked_for(now))
            change.play_by(stored)
            if await change.commit():
                return True
        return False

    async def retire(self, bot: str) -> None:
        """Mark the bot, take it out of every league, and leave it no upload to play or to try."""
        while True:
            change = await BotChange.of(self._database, bot)
            change.play_by(None, retired=True)
            leagues = await self._database.call("HKEYS", key("leagues"))
            hashes = await self.hashes(bot)
            change.expect(len(leagues), "HLEN", key("leagues"))
            change.expect(len(hashes), "ZCARD", key("bot", bot, "uploads"))
            change.writes += [("SREM", entrants_key(league), bot) for league in leagues]
            for hash in hashes:
                if (upload := await change.upload(hash)) and upload.state == "waiting":
                    change.write(upload, replace(upload, state="failed", failure=RETIRED))
                    change.writes.append(("ZREM", key("trials"), upload.trial))
            if await change.commit():
                return

    async def reinstate(self, bot: str, hash: str, leagues: Sequence[str]) -> None:
        """Undo `retire`: it plays in these leagues again, by that upload if it still has it."""
        while True:
            change = await BotChange.of(self._database, bot)
            change.play_by(await change.upload(hash), retired=False)
            change.writes += [("SADD", entrants_key(league), bot) for league in leagues]
            if await change.commit():
                return

    async def erase(self, bot: str) -> None:
        """Forget a retired bot's uploads, their trials and its logs. The files are left."""
        await self._database.run("trials", "erase", bot)

    def dump(self) -> Dump:
        """In the order of their submission."""

        def decode(stored: list[Any], turns: list[Any]) -> list[Upload]:
            turn = {bot: as_dict(scores) for bot, scores in turns}
            uploads = [read_upload(as_dict(each)) for _, own in stored for _, each in own]
            return sorted(uploads, key=lambda each: float(turn[each.bot][each.hash]))

        bots, hashes = ("HKEYS", key("bots")), ("ZRANGE", key("bot", "%s", "uploads"), 0, -1)
        fields = ("HGETALL", key("upload", "%s", "%s"))
        return Dump([[bots, hashes, fields], [bots, (*hashes, "WITHSCORES")]], decode)

    def dump_current(self) -> Dump:
        return Dump([[("HGETALL", key("uploads", "current"))]], as_dict)

    def restore(self, uploads: Sequence[Upload], current: Mapping[str, str]) -> Iterator[Command]:
        for turn, upload in enumerate(uploads, 1):
            fields = fields_of(replace(upload, built=False))
            if current.get(upload.bot) == upload.hash:
                yield from _current(upload.bot, upload)
            if upload.on_trial:
                fields["state"] = "waiting"
                yield "ZADD", key("trials"), turn, upload.trial
            yield "HSET", key("upload", upload.bot, upload.hash), *chain(*fields.items())
            yield "ZADD", key("bot", upload.bot, "uploads"), turn, upload.hash
            yield "INCR", key("uploads", "count")


def _submitted(upload: Upload, time: float) -> Upload:
    """One that has failed is tried again."""
    if upload.state == "failed":
        upload = replace(upload, state="waiting", failure="", output="")
    first, last = min(upload.received, time), max(upload.submitted, time)
    return replace(upload.asked_for(time), received=first, submitted=last)


def supersedes(upload: Upload, current: Upload | None, submitted: Sequence[str]) -> bool:
    """The one that was asked for last plays; of two at one time, the last of those `submitted`."""
    turns = {hash: turn for turn, hash in enumerate(submitted, 1)}

    def order(each: Upload) -> tuple[tuple[float, ...], int]:
        return each.times[-1:], turns.get(each.hash, 0)

    return current is None or order(upload) > order(current)


def _current(bot: str, upload: Upload | None) -> Iterable[Command]:
    """The writes that index a bot's current upload, and its language, or that it has none."""
    hash, language = (upload.hash, upload.language) if upload else ("", "")
    for name, value in ((key("uploads", "current"), hash), (key("uploads", "languages"), language)):
        yield ("HSET", name, bot, value) if value else ("HDEL", name, bot)
