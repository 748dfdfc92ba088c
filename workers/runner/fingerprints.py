"""Taking an upload's fingerprint, by which a report finds its copies."""

import asyncio
import resource
import sys
from contextlib import suppress

import msgspec

from arena.files.uploads.code_digest import CodeDigest
from arena.games.rules import Rules
from arena.league.copies import same_moves
from arena.local.positions import choices_of, choices_of_given_bots
from arena.sandbox import RunnableBot, Slot
from arena.store.upload_values import Fingerprint, Upload, fingerprint_key
from arena.units import MIB
from workers.runner.trial_process import in_subprocess

_READING_LIMITS = {resource.RLIMIT_CPU: 20, resource.RLIMIT_DATA: 1024 * MIB}


class Fingerprinter:
    def __init__(self) -> None:
        self._given: dict[tuple[str, str], dict[str, list[int]]] = {}
        """The choices of the starter and the samples, by game and language."""

    async def take(self, slot: Slot, upload: Upload, bot: RunnableBot) -> Fingerprint:
        """In the game that was asked for. Raises an `ArenaError` if the failure is ours."""
        rules, language = upload.fingerprint_for, upload.language or "python"
        assert rules
        if (key := (fingerprint_key(rules), language)) not in self._given:
            self._given[key] = await in_subprocess(choices_of_given_bots, slot, rules, language)
        choices = await in_subprocess(choices_of, slot, bot, rules)
        like = (name for name, given in self._given[key].items() if same_moves(choices, given))
        code = await _read_code(bot, upload.entry, rules)
        return Fingerprint(
            code=code.digest if code else upload.hash,
            trivial=bool(code and not code.digest and not code.has_data),
            choices=tuple(choices),
            plays_like=next(like, ""),
            problem="" if code else "its code is too long or too tangled to be read",
        )


async def _read_code(bot: RunnableBot, entry: str, rules: Rules) -> CodeDigest | None:
    """None if that took more time or memory than is allowed."""
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", CodeDigest.__module__),
        *(bot.launch.files, entry, msgspec.json.encode(rules)),
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        for kind, most in _READING_LIMITS.items():  # Long before its Python has started.
            resource.prlimit(process.pid, kind, (most, most))
        printed, _ = await process.communicate()
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    return None if process.returncode else msgspec.json.decode(printed, type=CodeDigest)
