"""Each bot's uploads, their trials, and what they have printed. The files are in `UploadFolder`."""

import secrets
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from arena.files.uploads import Packed
from arena.limits import limits
from arena.store.arrivals import Arrivals
from arena.store.database import Command, Database, key
from arena.store.results import Results

LABEL_LENGTH = 12

_LONGEST_FAILURE = 1000
_IN_JSON = ("games", "times", "built", "reads_lines", "warnings", "pace")


class Upload(Struct, frozen=True):
    """One version of a bot."""

    bot: str
    hash: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]
    entry: str
    size: int
    files: int
    received: float
    """When its last byte first came."""
    submitted: float
    """When it last came: the same content again is the same version."""
    state: Literal["waiting", "playing", "passed", "failed"]
    """Of its trial."""
    failure: str = ""
    output: str = ""
    """What it printed in its trial."""
    games: tuple[str, ...] = ()
    """The built-in games that it plays, as its trial found; empty for all."""
    times: tuple[float, ...] = ()
    """When it was submitted or rolled back to: the first time, and the last 99."""
    language: str = ""
    """That of source which is built; empty for Python and for an executable."""
    built: bool = False
    """Whether the trial that is playing has got past the build."""
    reads_lines: bool = False
    """As its trial found. An executable that does not speaks gRPC."""
    warnings: tuple[str, ...] = ()
    """What else its trial found."""
    pace: dict[str, list[float]] = {}
    """How long its moves took in its trial, by game: see `arena.local.trial.TrialResult`."""

    @property
    def label(self) -> str:
        """The version's name in results."""
        return self.hash[:LABEL_LENGTH]

    @property
    def on_trial(self) -> bool:
        return self.state in ("waiting", "playing")


class SeatLog(Struct, frozen=True):
    """What one seat printed in one game."""

    match: str
    game: int
    seat: int
    text: str


class Uploads:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._unanswered: list[str] = []
        """Claims that may each hold a trial, though no reply has said so."""
        self.arrivals = Arrivals(database)

    async def add(self, bot: str, packed: Packed, received: float) -> Upload | None:
        """Queue a trial of it, unless it has passed one, and so is made current at once.

        None if the bot is retired. The same content with the same time changes nothing.
        """
        fields = (
            "bot",
            bot,
            "hash",
            packed.hash,
            "entry",
            packed.entry,
            "language",
            packed.language,
        )
        sizes = ("size", packed.size, "files", packed.files)
        reply = await self._change("add", bot, packed.hash, received, *fields, *sizes)
        return read_upload(as_dict(reply)) if reply else None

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
        wanted = [each for each in await self._hashes(bot) if each.startswith(hash_or_label)]
        return (await self._read(bot, wanted))[0] if len(wanted) == 1 else None

    async def versions(self, bot: str) -> list[Upload]:
        """The last to be submitted comes last."""
        return await self._read(bot, await self._hashes(bot))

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

    async def sizes(self, bots: Iterable[str]) -> list[int]:
        """Of every upload of these bots."""
        uploads = [key("upload", bot, hash) for bot in bots for hash in await self._hashes(bot)]
        sizes = await self._database.together([("HGET", each, "size") for each in uploads])
        return list(map(int, sizes))

    async def choose(self, upload: Upload) -> bool:
        """Make it current. False if it has not passed, or its bot is retired."""
        return bool(await self._change("choose", upload.bot, upload.hash))

    async def retire(self, bot: str) -> None:
        """Mark the bot, take it out of every league, and leave it no upload to play or to try."""
        await self._change("retire", bot)

    async def erase(self, bot: str) -> None:
        """Forget a retired bot's uploads, their trials and its logs. The files are left."""
        await self._change("erase", bot)

    async def trials_waiting(self) -> int:
        return int(await self._database.call("ZCARD", key("trials")))

    async def trials_ahead_of(self, upload: Upload) -> int:
        trial = f"{upload.bot} {upload.hash}"
        return int(await self._database.call("ZRANK", key("trials"), trial) or 0)

    async def trials_of(self, bot: str) -> int:
        """How many are waiting or playing."""
        waiting, playing = await self._database.together(
            [("ZRANGE", key("trials"), 0, -1), ("HKEYS", key("trials", "playing"))]
        )
        return sum(trial.startswith(f"{bot} ") for trial in (*waiting, *playing))

    async def claim_trial(self, runner: str) -> Upload | None:
        """Take the oldest trial and one of the runner's slots, if there are both.

        Trials whose runners have been lost are first queued again. After a call that raises, the
        next returns whatever that one took.
        """
        claim = self._unanswered.pop() if self._unanswered else secrets.token_hex(8)
        try:
            reply = await self._change("claim", runner, f"{runner} {claim}")
        except BaseException:
            self._unanswered.append(claim)
            raise
        return read_upload(as_dict(reply)) if reply else None

    async def note_built(self, runner: str, upload: Upload) -> None:
        await self._change("built", runner, f"{upload.bot} {upload.hash}")

    async def finish_trial(
        self, runner: str, upload: Upload, *, failure: str, output: str, **found: object
    ) -> None:
        """Free the slot. With no `failure` the upload is made current, unless a later choice is.

        `found` are more of its fields. Nothing changes if the trial is no longer this runner's.
        """
        verdict: list[str | bytes] = [
            _storable(failure[:_LONGEST_FAILURE]),
            "output",
            _capped(output),
        ]
        for name, value in found.items():
            verdict += [name, msgspec.json.encode(value)]
        await self._change("finish", runner, upload.bot, upload.hash, *verdict)

    async def release_trial(self, runner: str, upload: Upload, failure: str = "") -> None:
        """Queue a trial again. With a `failure` of ours, that counts towards giving it up."""
        cause = _storable(failure[:_LONGEST_FAILURE])
        await self._change("release", runner, f"{upload.bot} {upload.hash}", cause)

    async def add_log(self, bot: str, match: str, game: int, seat: int, text: str) -> None:
        if text:
            entry = msgspec.json.encode(SeatLog(match, game, seat, _capped(text)))
            await self._change("log", bot, entry, limits().logs)

    async def logs(self, bot: str) -> list[SeatLog]:
        """Oldest first. Those of a match that has not ended are withheld: they may show cards."""
        entries = await self._database.call("LRANGE", key("bot", bot, "logs"), 0, -1)
        logs = [msgspec.json.decode(entry, type=SeatLog) for entry in entries]
        ended = await Results(self._database).find({log.match for log in logs})
        return [log for log in logs if log.match in ended]

    async def _change(self, name: str, *arguments: str | bytes | float) -> Any:
        return await self._database.run("uploads", name, *arguments)

    async def _hashes(self, bot: str) -> list[str]:
        return list(await self._database.call("ZRANGE", key("bot", bot, "uploads"), 0, -1))

    async def _read(self, bot: str, hashes: Sequence[str]) -> list[Upload]:
        commands = [("HGETALL", key("upload", bot, hash)) for hash in hashes]
        return list(map(read_upload, await self._database.together(commands)))


def as_dict(reply: list[str]) -> dict[str, str]:
    """A hash as a script returns it."""
    return dict(zip(reply[::2], reply[1::2], strict=True))


def read_upload(fields: dict[str, str]) -> Upload:
    values = {name: msgspec.json.decode(fields[name]) for name in _IN_JSON if name in fields}
    return msgspec.convert(fields | values, Upload, strict=False)


def restoring_uploads(uploads: Sequence[Upload], current: dict[str, str]) -> Iterable[Command]:
    """What fills an empty store with uploads that are in the order of their submission."""
    for turn, upload in enumerate(uploads, 1):
        fields = msgspec.structs.asdict(upload)
        fields |= {"times": [repr(time) for time in upload.times], "built": False}
        fields |= {name: msgspec.json.encode(fields[name]) for name in _IN_JSON}
        if upload.language and current.get(upload.bot) == upload.hash:
            yield "HSET", key("uploads", "languages"), upload.bot, upload.language
        if upload.on_trial:
            fields["state"] = "waiting"
            yield "ZADD", key("trials"), turn, f"{upload.bot} {upload.hash}"
        yield "HSET", key("upload", upload.bot, upload.hash), *sum(fields.items(), ())
        yield "ZADD", key("bot", upload.bot, "uploads"), turn, upload.hash
        yield "INCR", key("uploads", "count")
    for bot, hash in current.items():
        yield "HSET", key("uploads", "current"), bot, hash


def _storable(text: str) -> bytes:
    return text.encode(errors="replace")


def _capped(text: str) -> str:
    """Its start and its end, which is where a traceback is."""
    data, most, gap = _storable(text), limits().log_bytes, b"\n[...]\n"
    if len(data) > most:
        half = max(most - len(gap), 0) // 2
        data = data[:half] + gap + data[len(data) - half :]
    return data.decode(errors="ignore")
