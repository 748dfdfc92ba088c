"""The queue of uploads that wait for a runner to try them, or to take their fingerprints."""

import secrets
from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from arena.games.rules import Rules
from arena.store.database import Database, key
from arena.store.part import StorePart, as_dict
from arena.store.seat_logs import capped
from arena.store.upload_values import Fingerprint, Upload, fingerprint_key, read_upload
from arena.store.uploads import RETIRED, BotChange, Uploads, supersedes

_LONGEST_FAILURE = 1000


class Trials(StorePart):
    """`Uploads` puts a trial in the queue, when an upload is added or restored."""

    transient = ("trials:playing",)

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._unanswered: list[str] = []
        """Claims that may each hold a trial, though no reply has said so."""

    async def waiting(self) -> int:
        return int(await self._database.call("ZCARD", key("trials")))

    async def ahead_of(self, upload: Upload) -> int:
        return int(await self._database.call("ZRANK", key("trials"), upload.trial) or 0)

    async def count_of(self, bot: str) -> int:
        """How many of its trials are waiting or playing."""
        trials = (trial.partition(" ") for trial in await self.unfinished())
        own = [hash for whose, _, hash in trials if whose == bot]
        return sum(upload.on_trial for upload in await Uploads(self._database).get_many(bot, own))

    async def unfinished(self) -> set[str]:
        """Their ids, with those of the uploads that wait for a fingerprint."""
        waiting, playing = await self._database.read(
            ("ZRANGE", key("trials"), 0, -1), ("HKEYS", key("trials", "playing"))
        )
        return {*waiting, *playing}

    async def ask_for_fingerprints(self, uploads: Sequence[Upload], rules: Rules) -> None:
        """Each that has passed its trial is queued like one again, behind all real trials."""
        for upload in uploads:
            await self._database.run("trials", "ask", upload.trial, msgspec.json.encode(rules))

    async def keep_fingerprint(self, runner: str, upload: Upload, taken: Fingerprint) -> None:
        """As `finish`, for an upload that `claim` gave although it has passed."""
        assert upload.fingerprint_for
        kept = upload.fingerprints | {fingerprint_key(upload.fingerprint_for): taken}
        change = await BotChange.of(self._database, upload.bot)
        change.expect(runner, "HGET", key("trials", "playing"), upload.trial)
        change.write(upload, replace(upload, fingerprints=kept, fingerprint_for=None))
        await self._database.run("trials", "finish", change.encoded(), runner, upload.trial)

    async def claim(self, runner: str) -> Upload | None:
        """Take the oldest trial and one of the runner's slots, if there are both.

        Trials whose runners have been lost are first queued again. After a call that raises, the
        next returns whatever that one took.
        """
        claim = self._unanswered.pop() if self._unanswered else secrets.token_hex(8)
        try:
            reply = await self._database.run("trials", "claim", runner, f"{runner} {claim}")
        except BaseException:
            self._unanswered.append(claim)
            raise
        return read_upload(as_dict(reply)) if reply else None

    async def note_built(self, runner: str, upload: Upload) -> None:
        await self._database.run("trials", "built", runner, upload.trial)

    async def finish(
        self, runner: str, upload: Upload, *, failure: str, output: str, **found: Any
    ) -> None:
        """Free the slot. With no `failure` the upload is made current, unless a later choice is.

        `found` are more of its fields. Nothing changes if the trial is no longer this runner's.
        """
        uploads = Uploads(self._database)
        while True:
            change = await BotChange.of(self._database, upload.bot)
            holder = await change.read("HGET", key("trials", "playing"), upload.trial)
            if holder != runner or not (before := await change.upload(upload.hash)):
                return
            after = replace(before, state="passed", output=capped(output), **found)
            if cause := RETIRED if change.bot.retired else _cause(failure):
                after = replace(after, state="failed", failure=cause)
            elif supersedes(after, await change.current(), await uploads.hashes(upload.bot)):
                change.play_by(after)
            change.write(before, after)
            verdict = change.encoded()
            if await self._database.run("trials", "finish", verdict, runner, upload.trial):
                return

    async def release(self, runner: str, upload: Upload, failure: str = "") -> None:
        """Queue a trial again. With a `failure` of ours, that counts towards giving it up."""
        await self._database.run("trials", "release", runner, upload.trial, _cause(failure))


def _cause(failure: str) -> str:
    return failure[:_LONGEST_FAILURE].encode(errors="replace").decode()
