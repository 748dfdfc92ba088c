"""What the commands that play share: their options, a line of progress, an early end."""

import os
import secrets
import signal
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated, Generic, Literal, TypeVar

import typer

from arena.cli.options import INTERRUPTED, as_usage, duration_option, flag
from arena.cli.output import err, print_fields
from arena.errors import ArenaError
from arena.process import resume_collecting
from arena.words import so_many

if TYPE_CHECKING:
    from arena.local import Checkpoint
    from arena.match import Conditions


def _few_enough(jobs: int | None) -> int | None:
    if jobs is not None:
        from arena.local.processes.pool import MOST_JOBS

        if jobs > MOST_JOBS:
            raise typer.BadParameter(f"the number of jobs must be from 1 to {MOST_JOBS}")
    return jobs


Seed = Annotated[int | None, typer.Option(metavar="S", help="The same seed gives the same games.")]
Jobs = Annotated[
    int | None,
    typer.Option(
        min=1,
        callback=_few_enough,
        metavar="N",
        help="The most processes to use.",
        show_default="all cores",
    ),
]
MoveTime = Annotated[float | None, duration_option("The time for each move.", "1s")]
Bank = Annotated[float | None, duration_option("A seat's extra time for a game.", "10s")]
FaultLimit = Annotated[
    int | None,
    typer.Option(metavar="N", help="This many faults in a game forfeit it.", show_default="3"),
]
Absence = Annotated[
    float | None, duration_option("How long a bot may take to load or connect.", "30s")
]
Resume = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="Keep the progress there, and go on from it if it exists."),
]
By = Literal["wins", "points"]

_CHECKPOINTS_KEPT = 20
_REDRAW_SECONDS = 0.1
_LOG_SECONDS = 5.0
_State = TypeVar("_State")


def conditions_from(
    move_time: float | None, bank: float | None, fault_limit: int | None, absence: float | None
) -> "Conditions":
    from arena.match import Conditions

    times = {"move_ms": move_time, "bank_ms": bank, "absence_ms": absence}
    given = {name: round(min(time, 1e9) * 1000) for name, time in times.items() if time is not None}
    if fault_limit is not None:
        given["fault_limit"] = fault_limit
    with as_usage():
        return Conditions(**given)


def check_record_file(path: Path) -> None:
    """Refuse a path that cannot be saved to before the games, which may take hours."""
    from arena.files.records import RECORD
    from arena.files.saving import saving

    with suppress(typer.Abort), saving(path, RECORD):
        raise typer.Abort


def offer_to_resume(checkpoint: "Checkpoint", also: str = "") -> None:
    """Say how to go on with an unfinished run. If it has no file, it gets one in the cache."""
    from arena.settings import cache_folder

    if checkpoint.path:
        err.print(f"To go on, run the same command again{also}.", style="dim")
        return
    path = cache_folder() / "runs" / f"{secrets.token_hex(3)}.json"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        for old in sorted(path.parent.glob("*.json"), key=os.path.getmtime)[:-_CHECKPOINTS_KEPT]:
            old.unlink()
        checkpoint.save(path)
    except (OSError, ArenaError) as error:
        err.print(f"The run cannot be kept to go on with: {error}", style="dim")
    else:
        err.print(f"To go on, add {flag('resume', str(path))}{also}", style="dim")


def print_summary(fields: dict[str, str], faults: Mapping[str, int]) -> None:
    """The lines under a run's headline. The last gives each bot's faults, if there were any."""
    if faulty := [f"{bot}: {so_many(n, 'fault')}" for bot, n in faults.items() if n]:
        fields = fields | {"Faults": ", ".join(faulty)}
    print_fields(fields.items(), 14, indent="  ")


class Run(Generic[_State]):
    """Follows a run's progress, and keeps what is known if the run is cut short."""

    def __init__(self, describe: Callable[[_State], str] | None, seed: int) -> None:
        self.state: _State | None = None
        self._describe = describe
        self._seed = seed
        self._status = err.status("Starting") if describe and err.is_terminal else None
        self._due = monotonic() + (0 if self._status else _LOG_SECONDS)
        self._ending: BaseException | None = None

    def progress(self, state: _State) -> None:
        from rich.text import Text

        self.state = state
        if self._describe and monotonic() >= self._due:
            self._due = monotonic() + (_REDRAW_SECONDS if self._status else _LOG_SECONDS)
            show = self._status.update if self._status else err.print
            show(Text(self._describe(state)))

    @contextmanager
    def followed(self) -> Iterator[None]:
        """Holds back an interruption or an error until `conclude`."""
        from arena.local import BotStopped

        resume_collecting()
        before = signal.signal(signal.SIGTERM, signal.default_int_handler)
        if self._status:
            self._status.start()
        try:
            yield
        except KeyboardInterrupt:
            self._ending = typer.Exit(INTERRUPTED)
        except BotStopped as error:
            self._ending = BotStopped(f"{error} (--seed {self._seed})")
        except ArenaError as error:
            self._ending = error
        finally:
            if self._status:
                self._status.stop()
            signal.signal(signal.SIGTERM, before)

    def conclude(self) -> None:
        if self._ending:
            raise self._ending
