"""What uploaded bots have printed in their latest games."""

import msgspec
from msgspec import Struct

from arena.limits import limits
from arena.store.database import key
from arena.store.part import StorePart
from arena.store.results import Results
from arena.store.values import real_id


class SeatLog(Struct, frozen=True):
    """What one seat printed in one game."""

    match: str
    game: int
    seat: int
    text: str


class SeatLogs(StorePart):
    transient = ("bot:*:logs",)

    async def add(self, bot: str, match: str, game: int, seat: int, text: str) -> None:
        if text:
            entry = msgspec.json.encode(SeatLog(match, game, seat, capped(text)))
            await self._database.run("seat_log", real_id(bot), entry, limits().logs)

    async def of(self, bot: str) -> list[SeatLog]:
        """Oldest first. Those of a match that has not ended are withheld: they may show cards."""
        entries = await self._database.call("LRANGE", key("bot", bot, "logs"), 0, -1)
        logs = [msgspec.json.decode(entry, type=SeatLog) for entry in entries]
        ended = await Results(self._database).find({log.match for log in logs})
        return [log for log in logs if log.match in ended]


def capped(text: str) -> str:
    """Its start and its end, which is where a traceback is."""
    data, most, gap = text.encode(errors="replace"), limits().log_bytes, b"\n[...]\n"
    if len(data) > most:
        half = max(most - len(gap), 0) // 2
        data = data[:half] + gap + data[len(data) - half :]
    return data.decode(errors="ignore")
