"""Keeping the parts running, and stopping them in order."""

import json
import os
import signal
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from arena.errors import Refused, Unavailable
from arena.stack.guarded_process import GuardedProcess

_TICK = 0.2
_HURRIED_GRACE = 2.0
_SETTLED = 10.0
"""Seconds after which a part counts as having started."""
_LONGEST_PAUSE = 2.0
_TRIES = 3
_NO_FAILURE = {0, -signal.SIGKILL, -signal.SIGTERM, -signal.SIGINT, -signal.SIGHUP}
"""The exit statuses of a part that somebody stopped."""
_MOST_BYTES = 10 << 20
_TAIL_BYTES = 1 << 16


class LogFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._run_began_at = 0
        self.descriptor = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600)

    def close(self) -> None:
        os.close(self.descriptor)

    def begin_run(self) -> None:
        self._run_began_at = self._size()

    def trim(self) -> None:
        """Empty the file if it is too long, keeping the newest of it in NAME.log.1."""
        if (size := self._size()) > _MOST_BYTES:
            newest = os.pread(self.descriptor, _MOST_BYTES, size - _MOST_BYTES)
            os.ftruncate(self.descriptor, 0)
            self._run_began_at = 0
            self.path.with_name(f"{self.path.name}.1").write_bytes(newest)

    def last_words(self) -> str:
        """The last thing that the part's latest run said, on one line."""
        start = max(self._run_began_at, self._size() - _TAIL_BYTES)
        line = _last_line(os.pread(self.descriptor, _TAIL_BYTES, start).decode(errors="replace"))
        try:
            entry = json.loads(line)
            said = [entry["event"], *(entry.get(key) for key in ("reason", "error", "exception"))]
        except (ValueError, LookupError, TypeError):
            return line
        return ": ".join(_last_line(str(words)) for words in said if words)

    def _size(self) -> int:
        return os.fstat(self.descriptor).st_size


def _last_line(text: str) -> str:
    return text.strip().rpartition("\n")[2].strip()


@dataclass(frozen=True)
class Part:
    kind: str
    name: str
    command: Sequence[str]
    environment: Mapping[str, str] = field(repr=False)
    stage: int = 0
    """Parts stop stage by stage, lowest first."""
    grace: float = 5.0
    """Seconds between SIGTERM and SIGKILL."""
    optional: bool = False
    """Once the arena is online, it goes on without this part if need be."""
    explain: Callable[[str], str] = field(default=lambda _: "", repr=False)
    """Given its last words after a failed start, a better account of why, if there is one."""
    prepare: Callable[[], None] = field(default=lambda: None, repr=False)
    """Called before each start."""


@dataclass
class _Watched:
    part: Part
    log: LogFile
    process: GuardedProcess | None = None
    started_at: float = 0.0
    due_at: float = 0.0
    failures: int = 0
    """Starts in a row that failed."""


class Supervisor:
    """Restarts, from a thread of its own, any part that dies."""

    def __init__(
        self,
        logs: Path,
        *,
        say: Callable[[str], None],
        give_up: Callable[[Unavailable], None],
        inherited: Sequence[int] = (),
        litter: Sequence[Path] = (),
        full_disk: Callable[[], str] = lambda: "",
    ) -> None:
        """`full_disk` names one, if there is one. A part could not log that as its reason."""
        self.patience = _TRIES
        """After this many failed starts in a row, `give_up` is told why."""
        self.online = False
        """Until it is, no part counts as having started: on a slow machine, failing takes long."""
        self._full_disk, self._disk_was_full = full_disk, False
        self._logs = logs
        self._say = say
        self._give_up = give_up
        self._inherited = inherited
        self._litter = litter
        self._watched: list[_Watched] = []
        self._publish: Callable[[dict[str, list[int]]], None] = lambda _: None
        self._published: dict[str, list[int]] = {}
        self._lock = threading.Lock()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="supervisor", daemon=True)
        self._thread.start()

    def start(self, *parts: Part) -> None:
        with self._lock:
            for part in parts:
                self._watched.append(_Watched(part, LogFile(self._logs / f"{part.name}.log")))
                self._start(self._watched[-1])

    def publish_pids(self, publish: Callable[[dict[str, list[int]]], None]) -> None:
        """Pass `publish` the process ids of each kind of part, now and whenever they change."""
        with self._lock:
            self._publish, self._published = publish, {}
            self._publish_changes()

    def stop(self, hurry: threading.Event) -> None:
        """Stop every part. Once `hurry` is set, each is asked again and given little time."""
        self._stopping.set()
        self._thread.join()
        for watched in self._watched:
            if watched.process:
                watched.process.thaw()
        in_order = sorted(self._watched, key=lambda watched: watched.part.stage)
        for _, stage in groupby(in_order, key=lambda watched: watched.part.stage):
            _stop_together(list(stage), hurry)
        self._watched.clear()

    def _watch(self) -> None:
        while not self._stopping.wait(_TICK):
            with self._lock:
                self._watch_disk()
                for watched in self._watched:
                    self._tend(watched)
                # A full disk must not end the watch: these are tried again at the next tick.
                with suppress(OSError, Refused):
                    for watched in self._watched:
                        watched.log.trim()
                    self._publish_changes()

    def _watch_disk(self) -> None:
        full = self._full_disk()
        if full and not self._disk_was_full:
            self._say(f"Warning: {full}.")
        elif self._disk_was_full and not full:
            self._say("The disk has room again.")
        self._disk_was_full = bool(full)

    def _tend(self, watched: _Watched) -> None:
        if watched.process and not watched.process.is_running:
            status = watched.process.kill()
            watched.process = None
            settled = self.online and time.monotonic() - watched.started_at > _SETTLED
            if status in _NO_FAILURE or settled:
                watched.failures = 0
                self._say(f"{watched.part.name} {_ending(status)}; starting it again.")
            else:
                self._failed(watched, watched.log.last_words() or f"it {_ending(status)}")
        if not watched.process and time.monotonic() >= watched.due_at:
            self._start(watched)

    def _start(self, watched: _Watched) -> None:
        part = watched.part
        watched.started_at = time.monotonic()
        watched.log.begin_run()
        part.prepare()
        try:
            watched.process = GuardedProcess(
                part.command,
                part.environment,
                watched.log.descriptor,
                self._inherited,
                self._litter,
            )
        except OSError as error:
            self._failed(watched, str(error))

    def _failed(self, watched: _Watched, reason: str) -> None:
        watched.failures += 1
        watched.due_at = time.monotonic() + min(_TICK * watched.failures, _LONGEST_PAUSE)
        if explained := watched.part.explain(reason):
            reason = explained
        elif full := self._full_disk():
            reason += f", and {full}"
        trouble = f"{watched.part.name} cannot start: {reason} (its log is {watched.log.path})"
        if watched.failures >= self.patience:
            watched.due_at = float("inf")
            self._give_up(Unavailable(trouble))
        elif watched.failures == _TRIES and watched.part.optional:
            watched.due_at = float("inf")
            self._say(f"{trouble}; going on without it.")
        elif watched.failures == _TRIES:
            self._say(f"{trouble}; still trying.")

    def _publish_changes(self) -> None:
        pids: dict[str, list[int]] = {watched.part.kind: [] for watched in self._watched}
        for watched in self._watched:
            if watched.process:
                pids[watched.part.kind].append(watched.process.pid)
        if pids != self._published:
            self._publish(pids)
            self._published = pids


def _stop_together(stage: list[_Watched], hurry: threading.Event) -> None:
    running = [(watched.process, watched.part.grace) for watched in stage if watched.process]

    def ask_and_wait(longest: float, or_until: Callable[[], bool]) -> None:
        for process, _ in running:
            process.ask_to_stop()
        asked_at = time.monotonic()
        while not or_until() and any(
            process.is_running and time.monotonic() - asked_at < min(grace, longest)
            for process, grace in running
        ):
            time.sleep(0.02)

    ask_and_wait(float("inf"), or_until=hurry.is_set)
    if hurry.is_set():
        ask_and_wait(_HURRIED_GRACE, or_until=lambda: False)
    for process, _ in running:
        process.kill()
    for watched in stage:
        watched.log.close()


def _ending(status: int) -> str:
    return f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
