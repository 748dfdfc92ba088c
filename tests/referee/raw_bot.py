"""Scripted bots that speak gRPC with nothing but the generated code, and matches between them."""

import queue
import threading
from contextlib import ExitStack, suppress
from dataclasses import replace
from itertools import count

import grpc

from arena.match import unseal, verify
from arena.rules import GAMES
from arena.v1 import matches_pb2, play_pb2
from arena.wire.channels import CHANNEL_OPTIONS
from tests.waiting import eventually

PLAY = "/arena.v1.PlayService/Play"
SHORT = 3
"""Seconds for a limit that one bot is to miss. The others must keep it, even on a slow machine."""
PATIENT = [("grpc.keepalive_timeout_ms", 60_000), ("grpc.http2.ping_timeout_ms", 60_000)]
"""These bots do not reconnect, so they must not hang up on a referee that is slow with a ping."""
_numbers = count(1)


def bearer(token):
    return [("authorization", f"Bearer {token}")] if token else []


def first_legal(bot, turn):
    return turn.legal[0]


def silent(bot, turn):
    return None


def opening_with(*replies):
    """These replies to a bot's first turns, and then the first legal move."""
    left = list(replies)
    return lambda bot, turn: left.pop(0) if left else turn.legal[0]


def until(condition):
    """The first legal move, but no answer to a turn that meets the condition."""
    return lambda bot, turn: None if condition(turn) else turn.legal[0]


def channel_to(address, options=()):
    return grpc.insecure_channel(address, [*dict([*CHANNEL_OPTIONS, *PATIENT, *options]).items()])


class Stream:
    """One call of Play, on a connection of its own. It is sent frames or bytes."""

    def __init__(self, address, token, options=()):
        self.channel = channel_to(address, options)
        self._outbox = queue.SimpleQueue()
        play = self.channel.stream_stream(PLAY, None, play_pb2.PlayResponse.FromString)
        self.call = play(iter(self._outbox.get, None), metadata=bearer(token))

    def send(self, data=None, **fields):
        self._outbox.put(play_pb2.PlayRequest(**fields).SerializeToString() if fields else data)

    def ending(self):
        eventually(self.call.done, "the end of the stream")
        return self.call.code(), self.call.details()

    def cut(self):
        self._outbox.put(None)
        self.channel.close()


class RawBot:
    """`script(bot, turn)` gives a move, the fields of an answer, or None for no answer."""

    def __init__(self, name, token, address, script=first_legal, *, tables=1, ready=True, games=()):
        self.name, self.token, self.address = name, token, address
        self.script, self.tables, self.ready, self.games = script, tables, ready, games
        self.nonce = f"{name}'s nonce".encode()
        self.frames = []
        self.stream = None

    def connect(self, version="", *, reading=True, options=(), **hello):
        """Open a new stream. `frames` starts again."""
        stream = self.stream = Stream(self.address, self.token, options)
        stream.send(hello={"version": version, "tables": self.tables, "games": self.games} | hello)
        frames = self.frames = []
        self._take(next(stream.call), stream, frames)
        if reading:
            threading.Thread(target=self._read, args=(stream, frames), daemon=True).start()
        return self

    def got(self, field):
        return [each for frame in list(self.frames) for each in getattr(frame, field)]

    def wait_for(self, field, count=1):
        eventually(lambda: len(self.got(field)) >= count, f"{self.name} to get {count} {field}")
        return self.got(field)

    def held_turn(self, condition=lambda turn: True):
        found = eventually(lambda: list(filter(condition, self.got("turns"))), "a turn")
        return found[-1]

    def answer(self, turn, move=None):
        self.stream.send(answers=[{"turn": turn.id, "move": move or turn.legal[0]}])

    def play_on(self):
        """Answer every turn so far, of which the last at each table is open, and all to come."""
        self.script = first_legal
        for turn in self.got("turns"):
            self.answer(turn)

    def _read(self, stream, frames):
        with suppress(grpc.RpcError):
            for frame in stream.call:
                self._take(frame, stream, frames)

    def _take(self, frame, stream, frames):
        frames.append(frame)
        readies = [
            {"table": each.table, "nonce": self.nonce} for each in frame.offers if self.ready
        ]
        answers = [
            {"turn": turn.id} | ({"move": reply} if isinstance(reply, str) else reply)
            for turn in frame.turns
            if (reply := self.script(self, turn)) is not None
        ]
        if readies or answers:
            stream.send(readies=readies, answers=answers)


class Club(ExitStack):
    """A test's own bots and leagues, on a service that others share."""

    def __init__(self, service):
        super().__init__()
        self.service, self.client = service, service.client
        self.referee = service.referees[0]

    def use_own_referee(self, **env):
        """Start a referee for the bots that are made from now on."""
        referee = self.referee = self.service.start_referee(**env)
        self.callback(referee.kill)
        eventually(lambda: referee.logged("referee started"), "a referee")
        return referee

    def register(self, script=first_legal, **options):
        name = f"bot {next(_numbers)}"
        bot = RawBot(
            name, self.client.register(name).token, self.referee.address, script, **options
        )
        self.callback(lambda: bot.stream and bot.stream.cut())
        return bot

    def bot(self, script=first_legal, **options):
        return self.register(script, **options).connect()

    def season(self, *bots, game="partnership", deals=1, games=1, cycles=1, **settings):
        """Start a season in a new league of the same name, and return that."""
        name, names = f"season {next(_numbers)}", [bot.name for bot in bots]
        rules = replace(GAMES[game], name="short", max_deals=deals)
        self.client.create_league(name, rules, **{"move_time": 60} | settings)
        self.client.join_league(name, names)
        self.client.create_season(name, names, league=name, games=games, cycles=cycles)
        return name

    def matches(self, season):
        """Wait for a season's end, and return its matches in full."""
        self.service.finished(season)
        matches = [self.client.match(each.id) for each in self.client.matches(season)]
        assert {match.state for match in matches} == {matches_pb2.MATCH_STATE_FINISHED}
        return matches

    def match(self, season):
        [match] = self.matches(season)
        return match

    def record(self, match):
        record, digest = unseal(self.client.record(match.id))
        assert digest == match.digest
        verify(record)
        return record


def line_of(bot, match):
    """The bot's games won, drawn and lost, and its faults."""
    [player] = [each for each in match.players if each.bot == bot.name]
    return player.won, player.drawn, player.lost, player.faults
