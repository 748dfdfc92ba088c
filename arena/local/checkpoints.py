"""A long run's results so far, from which it can go on after it was stopped.

A seed fixes every game, so nothing else is kept: a run that is resumed starts again from the top,
and is handed the results that it already has instead of playing for them.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from time import monotonic

import msgspec

from arena.errors import InvalidInput, Refused, tamed
from arena.files.saving import FileKind, saving
from arena.files.text import naming, read_text, shown
from arena.games.rules import Rules
from arena.local.match_setup import new_seed
from arena.local.named_bots import BotInfo
from arena.local.processes.pool import Pool
from arena.local.seats.game import BotFailure, FailurePrinter
from arena.local.seats.loading import BotTask, Done, Item
from arena.match import Conditions
from arena.match.label import Label

_LABEL = Label("pinochle-arena checkpoint", 1)
_CHECKPOINT = FileKind("a checkpoint", rb'\{\s*"kind"\s*:\s*"%s"' % _LABEL.kind.encode())
_SAVE_SECONDS = 5.0
_MOST_TIME_SAVING = 0.02


class _Saved(Label, frozen=True, kw_only=True):
    seed: int
    setup: dict[str, str]
    """Everything else that decides the results. The keys are words for an error message."""
    results: list[msgspec.Raw]


class Checkpoint:
    """With a path, it goes on from that file if it is there, and saves to it every few seconds."""

    def __init__(self, path: str | PathLike[str] | None = None) -> None:
        self.path = None if path is None else Path(path).absolute()
        self._name = "the checkpoint" if path is None else shown(path)
        self._saved = _read(path) if path is not None and Path(path).exists() else None
        self._used = 0
        self._due = 0.0
        self._printer = FailurePrinter()

    def seed_for(self, given: int | None) -> int:
        """The given seed, or else the saved run's, or else a new one."""
        if given is not None:
            return given
        return self._saved.seed if self._saved else new_seed()

    @contextmanager
    def recording(self, seed: int, setup: dict[str, str]) -> Iterator[None]:
        """Wraps a run. It refuses any but the saved run, and saves however the run ends."""
        if self._saved is None:
            self._saved = _Saved(_LABEL.kind, _LABEL.format, seed=seed, setup=setup, results=[])
        before = self._saved.setup | {"seed": str(self._saved.seed)}
        for what, now in (setup | {"seed": str(seed)}).items():
            if before.get(what) != now:
                raise Refused(
                    f"{self._name} is of another run: its {what} was "
                    f"{tamed(before.get(what, 'not given'))}, and is now {tamed(now)}"
                )
        self._used = 0
        self._autosave()
        try:
            yield
        finally:
            self._autosave()

    def map(
        self,
        pool: Pool,
        task: BotTask[Item, tuple[Done, list[BotFailure]]],
        items: Sequence[Item],
        kind: type[Done],
    ) -> Iterator[Done]:
        """As the pool's `map`, but it plays only what is not saved, and prints the failures."""
        assert self._saved
        results, decoder = self._saved.results, msgspec.json.Decoder(kind)
        known = results[self._used : self._used + len(items)]
        self._used += len(items)
        for result in known:
            try:
                yield decoder.decode(result)
            except msgspec.ValidationError as error:
                raise InvalidInput(f"{self._name} is damaged: {tamed(str(error))}") from None
        # In the order of the items: short games finish first, and are no fair sample.
        for done, failures in pool.map(task, items[len(known) :]):
            self._printer.tell(failures)
            results.append(msgspec.Raw(msgspec.json.encode(done)))
            if monotonic() >= self._due:
                self._autosave()
            yield done

    def holds(self, results: int) -> bool:
        """Whether the next so many are saved, so that `map` will need no bots for them."""
        assert self._saved
        return self._used + results <= len(self._saved.results)

    def save(self, path: str | PathLike[str]) -> None:
        with saving(Path(path), _CHECKPOINT) as file:
            file.write(msgspec.json.encode(self._saved))

    def _autosave(self) -> None:
        began = monotonic()
        if self.path:
            self.save(self.path)
        self._due = monotonic() + max(_SAVE_SECONDS, (monotonic() - began) / _MOST_TIME_SAVING)


def setup_of(
    command: str, bots: Sequence[BotInfo], rules: Rules, conditions: Conditions
) -> dict[str, str]:
    """What every run's results depend on."""
    setup = {"command": command, "game": rules.name, "number of bots": str(len(bots))}
    for number, bot in enumerate(bots, 1):
        setup[f"bot {number}"] = f"{bot.name} (version {bot.version or 'unknown'})"
    for holder in (rules, conditions):
        for name, value in msgspec.to_builtins(holder).items():
            setup[f"setting {name}"] = msgspec.json.encode(value).decode()
    return setup


def _read(path: str | PathLike[str]) -> _Saved | None:
    text = read_text(path, "record_bytes")
    if not text:
        return None  # As `mktemp` leaves it.
    with naming(path):
        try:
            msgspec.json.decode(text, type=Label).check(_LABEL, "a checkpoint")
            return msgspec.json.decode(text, type=_Saved)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InvalidInput(f"it is not a whole checkpoint ({tamed(str(error))})") from None
