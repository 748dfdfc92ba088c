"""What `play`, `compare` and `check` share: their options, a line of progress, an early end."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING, Annotated, Generic, TypeVar

import typer

from arena.cli.options import INTERRUPTED, as_usage, duration_option
from arena.cli.output import err
from arena.errors import ArenaError
from arena.process import resume_collecting

if TYPE_CHECKING:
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
MoveTime = Annotated[float | None, duration_option("The time for each move. Default: 1s.")]
Bank = Annotated[float | None, duration_option("A seat's extra time for a game. Default: 10s.")]
FaultLimit = Annotated[
    int | None, typer.Option(metavar="N", help="Faults that forfeit a game. Default: 3.")
]
Absence = Annotated[
    float | None, duration_option("How long a bot may take to load or connect. Default: 30s.")
]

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
