"""A record has the names of its day, and an erased person's bot has been renamed since."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from arena.match import Record


def with_names(record: Record, names: Sequence[str]) -> Record:
    """The record for showing, with each player's present name. It has another digest."""
    pairs = list(zip(record.terms.players, names, strict=True))
    renamed = {player.name: name for player, name in pairs if player.name != name}
    if not renamed:
        return record
    old = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, renamed))})(?!\w)")

    def as_now(text: str) -> str:
        return old.sub(lambda found: renamed[found[0]], text)

    def forfeit(text: str) -> str:
        """A forfeit for faults begins with a name. The rest must stay as a replay gives it."""
        if text == record.reason:
            return as_now(text)
        found = old.match(text)
        return renamed[found[0]] + text[found.end() :] if found else text

    players = tuple(replace(player, name=name) for player, name in pairs)
    return replace(
        record,
        terms=replace(record.terms, players=players),
        games=tuple(replace(game, forfeit=forfeit(game.forfeit)) for game in record.games),
        reason=as_now(record.reason),
    )
