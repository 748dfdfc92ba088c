"""Naming the cause when a bot never returns, or its process ends."""

import re
import signal
from collections.abc import Sequence
from pathlib import Path

from arena.errors import Refused
from arena.local.entries import Entry
from arena.local.stopwatch import Call, Pulse
from arena.sdk.failures import in_library, one_line

_FRAME = re.compile(r'File "(?P<file>.*)", line (?P<line>\d+) in (?P<function>.*)')
_ESCAPE = re.compile(r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U([0-9a-f]{8}))")


class BotStopped(Refused):
    """A bot never answered, or its process ended, so that play cannot go on."""


def stuck(entries: Sequence[Entry], pulse: Pulse, waited: float, stacks: str) -> BotStopped:
    place = _place(stacks)
    return BotStopped(
        f"{entries[pulse.bot].name} does not return {_during(pulse)}: it had "
        f"{pulse.allowed:.3g} s, and after {waited:.3g} s is "
        + (f"stuck at {place}" if place else "still stuck")
    )


def ended(entries: Sequence[Entry], pulse: Pulse, status: int | None, stacks: str) -> BotStopped:
    how = exit_in_words(status)
    if pulse.call == Call.NONE:
        return BotStopped(f"the process in which the bots play ended {how}, in no call to a bot")
    place = _place(stacks)
    return BotStopped(
        f"{entries[pulse.bot].name} did not return {_during(pulse)}: its process ended {how}"
        + (f", at {place}" if place else "")
    )


def is_whole(stacks: str) -> bool:
    """A report is written piece by piece, and the main thread, which runs `work`, comes last."""
    return " in work\n" in stacks or "\n  ...\n" in stacks


def exit_in_words(status: int | None) -> str:
    if status is not None and -status in set(signal.Signals):
        return f"by the signal {signal.Signals(-status).name}"
    return f"with exit status {status}"


def _during(pulse: Pulse) -> str:
    if pulse.call == Call.LOAD:
        return "from its import or load()"
    return f"from {Call(pulse.call).name.lower()}() in game {pulse.game}"


def _place(stacks: str) -> str:
    """The innermost of the author's own lines, in `faulthandler`'s report of the main thread."""
    threads = [block for block in stacks.split("\n\n") if _FRAME.search(block)] or [""]
    for file, line, function in _FRAME.findall(_ESCAPE.sub(_unescaped, threads[-1])):
        if Path(file).is_relative_to(Path(__file__).parent):
            break
        if not in_library(file):
            return one_line(f"{file}, line {line}, in {function}", 500)
    return ""


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[escape.lastindex or 0], 16))
