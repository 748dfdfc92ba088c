"""What bots did wrong, and telling their authors once."""

import sys
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, Self

from arena.match import Fault, FaultKind
from arena.sdk import Failure, Repeats

_HEADINGS = {
    FaultKind.ILLEGAL: "illegal move",
    FaultKind.MALFORMED: "not a move",
    FaultKind.TIMEOUT: "timeout",
}


class Mishap(NamedTuple):
    bot: str
    game: int
    fault: Fault | None
    """None if `finish` failed, which costs the bot nothing."""
    failure: Failure

    @classmethod
    def of(cls, bot: str, game: int, fault: Fault, failure: Failure | None) -> Self:
        if failure is None or fault.kind is not FaultKind.ERROR:
            failure = Failure(f"{_HEADINGS[fault.kind]}: {fault.reason}")
        return cls(bot, game, fault, failure)


class Complaints:
    """Writes each kind of mishap to standard error in full the first time, and seldom after."""

    def __init__(self) -> None:
        self._repeats: defaultdict[str, Repeats] = defaultdict(Repeats)

    def tell(self, mishaps: Iterable[Mishap]) -> None:
        for mishap in mishaps:
            if text := self._repeats[mishap.bot].describe(mishap.failure):
                what = "fault" if mishap.fault else "error in finish()"
                print(f"{mishap.bot}'s {what} in game {mishap.game}: {text}", file=sys.stderr)
