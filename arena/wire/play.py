"""The frames of play.proto, and its messages that are about no one game. `turns` has the rest."""

import secrets
from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, repeat

from google.protobuf.message import Message
from msgspec.structs import astuple

from arena.errors import InvalidInput
from arena.v1 import play_pb2
from arena.wire.turns import Turn

Reply = tuple[int, str, str, float]
"""A turn's id, and the move, the error and the time taken of its answer."""

_NONCE_BYTES = 16
_FEWEST_IN_COLUMNS = 8
"""Fewer turns or answers than this are quicker as messages."""
_TURN_COLUMNS = [field.name for field in play_pb2.TurnColumns.DESCRIPTOR.fields]
_FIELDS: dict[type[Message], str] = {
    play_pb2.Offer: "offers",
    play_pb2.Fault: "faults",
    play_pb2.GameEnd: "game_ends",
    play_pb2.Turn: "turns",
    play_pb2.MatchEnd: "match_ends",
}


def referees_frame(
    messages: Iterable[Message], greeting: play_pb2.Greeting | None = None
) -> play_pb2.PlayResponse:
    frame = play_pb2.PlayResponse(greeting=greeting)
    for message in messages:
        getattr(frame, _FIELDS[type(message)]).append(message)
    return frame


def fitting(turns: Sequence[Turn], most_bytes: int) -> int:
    """How many of the first have about that size in all, but at least one."""
    sizes = list(accumulate(map(_size, turns)))
    return min(bisect(sizes, most_bytes) + 1, len(turns))


def _size(turn: Turn) -> int:
    if turn.view is None:  # In Pinochle, only the events can be long.
        return len(turn.events)
    return len((turn.events + turn.legal + turn.view).encode())


def add_turns(frame: play_pb2.PlayResponse, turns: Sequence[Turn], *, columns: bool) -> None:
    """With `columns`, the bot can read those too."""
    if columns and len(turns) >= _FEWEST_IN_COLUMNS and all(turn.view is None for turn in turns):
        fields = zip(*map(astuple, turns), strict=True)
        for name, column in zip(_TURN_COLUMNS, fields, strict=False):
            getattr(frame.turn_columns, name).extend(column)
    else:
        for turn in turns:
            turn.to_wire(frame.turns.add())


def turns_in(frame: play_pb2.PlayResponse) -> list[Turn]:
    turns = [Turn.from_wire(turn) for turn in frame.turns[:]]
    if frame.HasField("turn_columns"):
        turns += map(Turn, *(getattr(frame.turn_columns, name)[:] for name in _TURN_COLUMNS))
    return turns


def bots_frame(
    tables: Iterable[int],
    replies: Sequence[Reply],
    leaving: bool,
    hello: play_pb2.Hello | None = None,
    *,
    columns: bool = False,
) -> play_pb2.PlayRequest:
    """With a `Ready` for each of the tables. With `columns`, the referee can read those too."""
    frame = play_pb2.PlayRequest(hello=hello, leaving=leaving)
    for table in tables:
        frame.readies.add(table=table, nonce=secrets.token_bytes(_NONCE_BYTES))
    if columns and len(replies) >= _FEWEST_IN_COLUMNS:
        turns, moves, errors, times = zip(*replies, strict=True)
        if not (any(errors) or any(times)):
            frame.answer_columns.turns.extend(turns)
            frame.answer_columns.moves.extend(moves)
            return frame
    for turn, move, error, took in replies:
        frame.answers.add(turn=turn, move=move, error=error, time_taken=took)
    return frame


def replies_in(frame: play_pb2.PlayRequest) -> Iterable[Reply]:
    replies = [(each.turn, each.move, each.error, each.time_taken) for each in frame.answers[:]]
    if not frame.HasField("answer_columns"):
        return replies
    turns, moves = frame.answer_columns.turns[:], frame.answer_columns.moves[:]
    if len(turns) != len(moves):
        raise InvalidInput(f"answer_columns has {len(turns)} turns, but {len(moves)} moves")
    return chain(replies, zip(turns, moves, repeat(""), repeat(0.0)))


def hello_of(
    version: str,
    games: Iterable[str] = (),
    tables: int = 1,
    *,
    skip_forced: bool = False,
    columns: bool = False,
) -> play_pb2.Hello:
    return play_pb2.Hello(
        version=version, tables=tables, games=games, skip_forced=skip_forced, columns=columns
    )


def greeting_to(
    bot: str,
    referee: str,
    tables: Iterable[int],
    others: Iterable[str] = (),
    *,
    columns: bool = False,
) -> play_pb2.Greeting:
    return play_pb2.Greeting(
        bot=bot, referee=referee, other_referees=others, open_tables=tables, columns=columns
    )


def offer_to(player: int, offer: play_pb2.Offer, table: int = 0) -> play_pb2.Offer:
    """One player's copy."""
    own = play_pb2.Offer()
    own.CopyFrom(offer)
    own.you, own.table = player, table
    return own


def match_end(results: Sequence[int] = (), reason: str = "", digest: str = "") -> play_pb2.MatchEnd:
    """`results` are the games that the bot won, drew and lost. With none, it was handed on."""
    won, drawn, lost = results or (0, 0, 0)
    return play_pb2.MatchEnd(
        finished=bool(results), reason=reason, digest=digest, won=won, drawn=drawn, lost=lost
    )
