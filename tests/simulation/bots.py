"""Bots that know the protocol and nothing of the rules."""

import asyncio
from math import inf

from arena.v1 import play_pb2


class Sound:
    """Answers quickly with a legal move, and comes back whenever a stream breaks."""

    sound = True

    def __init__(self, world, name, token):
        self.world, self.name, self._token = world, name, token
        self.random = world.random
        self.tables = self.random.randint(1, 3)
        self.streams = {}
        self._away_until = 0.0

    async def attend(self, address):
        while True:
            await asyncio.sleep(max(0, self._away_until - self.world.loop.time()))
            if stream := self.world.parts[address].dial(self._token):
                self.streams[address] = stream
                stream.send(play_pb2.PlayRequest(hello={"version": "1", "tables": self.tables}))
                while (frame := await stream.to_bot.get()) is not None:
                    self._take(frame, stream)
                del self.streams[address]
            await asyncio.sleep(self.random.uniform(0.1, 0.3))

    def hang_up(self, seconds=0):
        self._away_until = self.world.loop.time() + seconds
        for stream in self.streams.values():
            stream.hang_up()

    def gets_ready(self):
        return True

    def think(self, turn):
        """How long it takes, and its answers."""
        move = self.random.choice([each for each in turn.legal if each not in ("claim", "concede")])
        return self.random.uniform(0.002, 0.08), [{"move": move}]

    def _take(self, frame, stream):
        for offer in frame.offers:
            if self.gets_ready():
                ready = {"table": offer.table, "nonce": self.random.randbytes(4)}
                stream.send(play_pb2.PlayRequest(readies=[ready]))
        for turn in frame.turns:
            seconds, answers = self.think(turn)
            for answer in answers:
                request = play_pb2.PlayRequest(answers=[{"turn": turn.id, **answer}])
                self.world.loop.outside(seconds, stream.send, request)


class Slow(Sound):
    """Often stays only just inside the time for a move."""

    def think(self, turn):
        seconds, answers = super().think(turn)
        return 0.9 if self.random.random() < 0.1 else seconds, answers


class Uploaded(Sound):
    """It has no stream of its own: a runner asks it to think."""

    def __init__(self, *details):
        super().__init__(*details)
        self.tables = inf

    async def attend(self, address):
        pass


class Rogue(Sound):
    sound = False

    def gets_ready(self):
        return self.random.random() > 0.1

    def think(self, turn):
        seconds, answers = super().think(turn)
        if self.random.random() > 0.04:
            return seconds, answers
        if self.random.random() < 0.15:
            self.hang_up(self.random.uniform(0, 30))
        return self.random.choice(
            [
                (seconds, [{"move": "bid 1"}]),
                (seconds, [{"move": "nonsense"}]),
                (seconds, [{"error": "it broke"}]),
                (seconds, answers * 2),
                (seconds, []),
                (5, answers),
            ]
        )


class Quitter(Sound):
    """Plays for a while, and then goes away for good."""

    sound = False

    def __init__(self, *details):
        super().__init__(*details)
        self.world.loop.outside(self.random.uniform(1, 30), self.hang_up, 10**6)


class Absent(Sound):
    sound = False

    async def attend(self, address):
        pass
