"""What went wrong in a bot's own code, in a form that can be shown to its author."""

import importlib
import os
import sys
import sysconfig
import traceback
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from threading import Thread

from arena.errors import harmless, one_line

_SDK = f"{Path(__file__).parent}{os.sep}"
_LIBRARIES = (
    f"{Path(__file__).parent.parent}{os.sep}",
    *(f"{sysconfig.get_path(name)}{os.sep}" for name in ("stdlib", "purelib")),
    "<",
)


@dataclass(frozen=True)
class Failure:
    """A call to a bot that raised, returned the wrong type or did not return."""

    error: str
    """One short line, fit for an answer."""
    traceback: str = ""
    """The bot's own frames, as Python prints them."""
    place: str = ""
    """The innermost of those frames that is in no library, as `FILE, line N`."""

    @property
    def kind(self) -> str:
        """What repeats of one bug share: the rest of the error often names a card or a number."""
        return self.error.partition(":")[0]

    @classmethod
    def of(cls, error: BaseException) -> "Failure":
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if not _is_ours(frame)]
        text = "".join(report.format())
        if isinstance(error, SyntaxError) and error.filename:
            message, place = error.msg, f"{error.filename}, line {error.lineno}"
        else:
            message, place = _message(error), _place(report.stack)
        name = type(error).__name__
        return cls(one_line(f"{name}: {message}" if message else name), harmless(text), place)

    @classmethod
    def stuck(cls, thread: Thread | None) -> "Failure":
        """Where the thread is that should have answered by now."""
        frame = sys._current_frames().get(thread.ident or 0) if thread else None
        frames: list[traceback.FrameSummary] = []
        for each in reversed(traceback.extract_stack(frame) if frame else []):
            if _is_ours(each):
                break
            frames.insert(0, each)
        text = "".join(traceback.format_list(frames))
        return cls("its last move has not returned", harmless(text), _place(frames))


class Repeats:
    """Keeps one bug from filling the screen."""

    def __init__(self) -> None:
        self._counts: Counter[tuple[str, str]] = Counter()

    def describe(self, failure: Failure) -> str:
        """In full the first time; one line the 10th, the 100th and so on; otherwise empty."""
        key = (failure.kind, failure.place)
        self._counts[key] += 1
        count = self._counts[key]
        if count == 1:
            return f"{failure.error}\n{failure.traceback}".rstrip()
        return f"{failure.error} ({count:,} times now)" if str(count).rstrip("0") == "1" else ""


def in_library(file: str) -> bool:
    """Whether a frame's file is Python's, the arena's or an installed package's."""
    return file.startswith(_LIBRARIES)


def _message(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return ""


def _is_ours(frame: traceback.FrameSummary) -> bool:
    return frame.filename.startswith((_SDK, "<frozen importlib", importlib.__file__))


def _place(frames: list[traceback.FrameSummary]) -> str:
    frames = [frame for frame in frames if not in_library(frame.filename)] or frames
    return f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else ""
