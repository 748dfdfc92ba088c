"""One seat of one game, played by an uploaded bot in a sandbox of its own."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from arena.errors import Unavailable
from arena.match.clock import TICK_SECONDS
from arena.v1 import play_pb2
from workers.runner.conversation import Conversation
from workers.runner.sandbox import Runtime, Sandbox, SandboxLimits
from workers.runner.shelf import Unpacked
from workers.runner.stopwatch import Stopwatch

_FINISH_SECONDS = 0.5
_READING_SECONDS = 0.1
"""An answer is awaited for this long after it is due, as the kernel reports a wait only later."""
_LOOK_SECONDS = 0.1


@dataclass(frozen=True)
class Slot:
    """A core, and all else that it takes to start sandboxes on it."""

    core: int
    runtime: Runtime
    limits: SandboxLimits
    sockets: Path


class SandboxedSeat:
    """Its sandbox starts when it is first needed, and runs only while a call here is awaited.

    A call raises an `ArenaError` if the failure is ours. The bot's own become its answers.
    """

    def __init__(self, slot: Slot, bot: Unpacked, name: str) -> None:
        self.failure = ""
        """Why the bot can answer no more."""
        self._slot, self._bot = slot, bot
        self._conversation = Conversation(name)
        self._resources = AsyncExitStack()
        self._sandbox: Sandbox | None = None
        self._start_up_left = float(slot.limits.start_seconds)

    @property
    def output(self) -> str:
        """What the bot has printed."""
        return self._sandbox.output if self._sandbox else ""

    async def hello(self) -> play_pb2.Hello | None:
        """Start the bot. None if it fails to."""
        talk = self._conversation
        await self._start_up("connect to ARENA_URL and send a hello", lambda: bool(talk.hello))
        return talk.hello

    async def answer(self, offer: play_pb2.Offer, turn: play_pb2.Turn) -> play_pb2.Answer:
        """With its `time_taken`, which is past the turn's limit if no answer came."""
        talk, took = self._conversation, 0.0
        if not talk.ready and not self.failure:
            talk.offer(offer)
            await self.hello()
            await self._start_up("answer its offer with a Ready", lambda: talk.ready)
        if not self.failure:
            talk.ask(turn)
            took = await self._run(lambda: bool(talk.answer), turn.time_left + _READING_SECONDS)
            talk.stop_asking()
            await self._check_health()
            if given := talk.answer:
                return play_pb2.Answer(
                    turn=turn.id, move=given.move, error=given.error, time_taken=took
                )
        return play_pb2.Answer(turn=turn.id, error=self.failure, time_taken=took)

    def rebuke(self, fault: play_pb2.Fault) -> None:
        self._conversation.rebuke(fault)

    async def finish(self, end: play_pb2.GameEnd) -> None:
        """Tell the bot how the game ended, and give it a moment in which to exit."""
        if self._sandbox and not self.failure:
            self._conversation.end(end)
            await self._run(lambda: False, _FINISH_SECONDS)

    async def close(self) -> None:
        await self._resources.aclose()

    async def _start(self) -> Sandbox:
        slot, bot, talk = self._slot, self._bot, self._conversation
        try:
            socket = await self._resources.enter_async_context(talk.listening(slot.sockets))
        except OSError as error:
            raise Unavailable(f"cannot make a socket in {slot.sockets}: {error}") from None
        sandbox = await Sandbox.start(
            slot.runtime, slot.limits, bot.folder, bot.entry, socket, talk.token, slot.core
        )
        self._resources.push_async_callback(sandbox.stop)
        self._stopwatch = Stopwatch(sandbox.usage)
        self._ended = asyncio.create_task(sandbox.ended())
        self._ended.add_done_callback(self._note_end)
        return sandbox

    def _note_end(self, ended: asyncio.Task[str]) -> None:
        if not ended.cancelled():
            ended.exception()  # It matters only if the bot is needed again.
        self._conversation.changed.set()

    async def _start_up(self, task: str, done: Callable[[], bool]) -> None:
        if self.failure or done():
            return
        self._start_up_left -= await self._run(done, self._start_up_left)
        await self._check_health()
        if not done() and not self.failure:
            await self._fail(f"did not {task} within {self._slot.limits.start_seconds} s")

    async def _run(self, done: Callable[[], bool], allowed: float) -> float:
        """Let the bot run until it is `done`, has ended or is late. Returns the time to charge."""
        sandbox = self._sandbox = self._sandbox or await self._start()
        talk, stopwatch, look_at = self._conversation, self._stopwatch, min(_LOOK_SECONDS, allowed)
        stopwatch.start()
        sandbox.thaw()
        while not (done() or talk.offence or self._ended.done()):
            if (elapsed := stopwatch.elapsed()) > look_at:
                if (took := stopwatch.read()) > allowed:
                    sandbox.freeze()
                    return took
                look_at = elapsed + min(_LOOK_SECONDS, allowed - took)
            talk.changed.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(TICK_SECONDS):
                    await talk.changed.wait()
            stopwatch.tick()
        sandbox.freeze()
        return stopwatch.read()

    async def _check_health(self) -> None:
        if (offence := self._conversation.offence) or self._ended.done():
            await self._fail(offence or self._ended.result())

    async def _fail(self, reason: str) -> None:
        self.failure = f"the bot {reason}"
        await self.close()
