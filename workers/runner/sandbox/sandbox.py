"""One bot, running in one sandbox."""

import asyncio
import os
import signal
from contextlib import ExitStack, suppress
from pathlib import Path

from arena.errors import Unavailable
from arena.sdk.failures import one_line
from workers.runner.sandbox.command import bot_command, options
from workers.runner.sandbox.launch import Launch
from workers.runner.sandbox.limits import SandboxLimits
from workers.runner.sandbox.output import Output
from workers.runner.sandbox.runtime import Runtime
from workers.runner.sandbox.watch import Usage, Watch

_SET_UP_SECONDS = 30
_WATCH_SECONDS = 0.05


class Sandbox:
    """Made by `start`, thawed. As an async context manager, it is stopped at the block's end."""

    def __init__(self, launch: Launch, watch: Watch, output: Output, resources: ExitStack) -> None:
        self._launch, self._watch, self._output = launch, watch, output
        self._reason: str | Unavailable = ""
        self._over = False
        self._looking = asyncio.get_running_loop().call_later(_WATCH_SECONDS, self._look)
        self._life = asyncio.create_task(self._live(resources))

    @classmethod
    async def start(
        cls,
        runtime: Runtime,
        limits: SandboxLimits,
        bot_folder: Path,
        entry: str | Path,
        socket_path: Path,
        token: str,
        core: int,
    ) -> "Sandbox":
        """Run `entry`, a Python file or an executable in `bot_folder`, against a listening socket.

        Raises `Unavailable` if the failure is ours, and `InvalidInput` if there is no such entry.
        Any other failure of the bot's is told by `ended`. Under root, the folder and the socket
        are opened to all users, so keep both in private folders.
        """
        try:
            command = await asyncio.to_thread(bot_command, bot_folder, entry)
            told = await asyncio.to_thread(options, runtime, limits, bot_folder, socket_path, token)
            with ExitStack() as resources:
                output = Output(limits.output_bytes)
                resources.callback(output.close)
                launch = Launch(told, command, limits, output.writer, resources)
                try:
                    async with asyncio.timeout(_SET_UP_SECONDS):
                        await launch.set_up(core)
                    watch = Watch(launch.init, limits, resources)
                    launch.let_go()
                except BaseException as error:
                    await launch.finish()
                    resources.close()
                    if isinstance(error, OSError | EOFError):
                        raise _our_failure(error, str(output)) from None
                    raise
                return cls(launch, watch, output, resources.pop_all())
        except OSError as error:
            raise _our_failure(error) from None

    @property
    def output(self) -> str:
        """Standard output and error so far, with the middle left out if they pass the limit."""
        return str(self._output)

    def usage(self) -> Usage:
        """Nothing is known of it after its end."""
        try:
            return Usage(0.0, {}) if self._over else self._watch.usage()
        except OSError as error:
            raise Unavailable(f"cannot watch a sandbox: {error}") from None

    def freeze(self) -> None:
        """Stop every process and thread. Like `thaw`, it is harmless twice, or after the end."""
        self._signal(signal.SIGSTOP)
        self._watch.note_freeze()

    def thaw(self) -> None:
        self._watch.note_thaw()
        self._signal(signal.SIGCONT)

    async def ended(self) -> str:
        """Wait until nothing of it is left, and say why, as in "exited with status 1".

        Raises `Unavailable` if it was ended by a failure of ours.
        """
        await asyncio.shield(self._life)
        if isinstance(self._reason, Unavailable):
            raise self._reason
        return self._reason

    async def stop(self) -> None:
        """Kill it, frozen or not, and wait until nothing of it is left."""
        self._end("was stopped")
        await asyncio.shield(self._life)

    async def __aenter__(self) -> "Sandbox":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stop()

    def _signal(self, number: int) -> None:
        if not self._over:
            with suppress(ProcessLookupError):
                os.killpg(self._launch.init, number)

    def _end(self, reason: str | Unavailable) -> None:
        if not self._over:
            self._over, self._reason = True, reason
            self._looking.cancel()
            self._launch.kill()

    def _look(self) -> None:
        self._looking = asyncio.get_running_loop().call_later(_WATCH_SECONDS, self._look)
        try:
            if offence := self._watch.offence():
                self._end(offence)
        except OSError as error:
            self._end(Unavailable(f"cannot watch a sandbox: {error}"))

    async def _live(self, resources: ExitStack) -> None:
        with resources:
            try:
                await self._launch.exited()
                self._end("")
            finally:
                self._end("was stopped")
                status = await self._launch.finish()
        self._reason = self._reason or _explain(status)


def _our_failure(error: Exception, output: str = "") -> Unavailable:
    last_words = output.strip().rpartition("\n")[2]
    cause = last_words or str(error) or "bubblewrap gave no answer"
    return Unavailable(f"cannot start a sandbox: {one_line(cause, 400)}")


def _explain(status: int) -> str | Unavailable:
    if status < 0:  # Bubblewrap itself, which is out of the bot's reach.
        return Unavailable(f"a sandbox was killed from outside, by signal {-status}")
    with suppress(ValueError):
        return f"was killed by {signal.Signals(status - 128).name}"
    return f"exited with status {status}"
