"""The frames of play.proto, and its messages that are about no one game. `turns` has the rest."""

import secrets
from collections.abc import Iterable, Sequence

from google.protobuf.message import Message

from arena.v1 import play_pb2

Reply = tuple[int, str, str, float]
"""A turn's id, and the move, the error and the time taken of its answer."""

_NONCE_BYTES = 16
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


def bots_frame(
    tables: Iterable[int], replies: Iterable[Reply], leaving: bool, hello: play_pb2.Hello | None
) -> play_pb2.PlayRequest:
    """With a `Ready` for each of the tables."""
    frame = play_pb2.PlayRequest(hello=hello, leaving=leaving)
    for table in tables:
        frame.readies.add(table=table, nonce=secrets.token_bytes(_NONCE_BYTES))
    add = frame.answers.add
    for turn, move, error, took in replies:
        answer = add()  # Setting the fields is quicker than passing them.
        answer.turn, answer.move = turn, move
        if error or took:
            answer.error, answer.time_taken = error, took
    return frame


def hello_of(version: str, games: Iterable[str] = (), tables: int = 1) -> play_pb2.Hello:
    return play_pb2.Hello(version=version, tables=tables, games=games)


def greeting_to(
    bot: str, referee: str, tables: Iterable[int], others: Iterable[str] = ()
) -> play_pb2.Greeting:
    return play_pb2.Greeting(bot=bot, referee=referee, other_referees=others, open_tables=tables)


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
