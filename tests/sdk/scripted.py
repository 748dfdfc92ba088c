"""A real gRPC server whose frames are written by the test, so that they can be late, odd or cut."""

import asyncio

import grpc

from arena.match import Conditions
from arena.rules import GAMES, Event, EventKind
from arena.v1 import play_pb2, play_pb2_grpc
from arena.wire.channels import SERVER_OPTIONS
from arena.wire.events import events_to_wire
from arena.wire.terms import conditions_to_wire, rules_to_wire
from tests.harness import free_port
from tests.waiting import until

DEAL = Event(EventKind.DEAL, 0, number=1, scores=(0, 0), points=1500)


def bid(points):
    return Event(EventKind.BID, 1, points=points)


def offer(table=1, *, match="m1", attempt=1, players=("ann", "bob")):
    return play_pb2.Offer(
        table=table,
        match=match,
        attempt=attempt,
        rules=rules_to_wire(GAMES["partnership"]),
        conditions=conditions_to_wire(Conditions()),
        games=2,
        players=players,
    )


def turn(number, table=1, events=(DEAL,), **fields):
    usual = {"game": 1, "hand": "AS 9C", "legal": ["play AS", "play 9C"], "time_left": 11}
    return play_pb2.Turn(id=number, table=table, events=events_to_wire(events), **usual | fields)


def game_end(table=1, events=(), **fields):
    usual = {"game": 1, "places": [1, 2], "scores": [1510, -250]}
    return play_pb2.GameEnd(table=table, events=events_to_wire(events), **usual | fields)


class Peer:
    """The referee's end of one stream."""

    def __init__(self, context):
        self.metadata = dict(context.invocation_metadata())
        self.frames = []
        self.open = True
        self.outbox = asyncio.Queue()

    def send(self, **fields):
        self.outbox.put_nowait(play_pb2.PlayResponse(**fields))

    def end(self, code=grpc.StatusCode.UNAVAILABLE, details="stopping"):
        self.outbox.put_nowait((code, details))

    @property
    def answers(self):
        return {answer.turn: answer for frame in self.frames for answer in frame.answers}

    @property
    def readies(self):
        return [ready for frame in self.frames for ready in frame.readies]

    @property
    def leaving(self):
        return any(frame.leaving for frame in self.frames)

    async def answer_to(self, number):
        await until(lambda: number in self.answers)
        return self.answers[number]

    async def ask(self, turn):
        self.send(turns=[turn])
        return await self.answer_to(turn.id)


class ScriptedReferee(play_pb2_grpc.PlayServiceServicer):
    """It greets each stream, and a newer stream replaces the older, as the protocol says."""

    def __init__(self):
        self.port = free_port()
        self.others = []
        self.open_tables = []
        self.peers = []
        self._taken = 0

    @property
    def address(self):
        return f"127.0.0.1:{self.port}"

    async def start(self):
        self._server = grpc.aio.server(
            options=[*SERVER_OPTIONS, ("grpc.max_receive_message_length", 1 << 20)]
        )
        play_pb2_grpc.add_PlayServiceServicer_to_server(self, self._server)
        self._server.add_insecure_port(self.address)
        await self._server.start()

    async def stop(self):
        await self._server.stop(None)

    async def next_peer(self):
        await until(lambda: len(self.peers) > self._taken)
        self._taken += 1
        return self.peers[self._taken - 1]

    def greeting(self):
        return play_pb2.Greeting(
            bot="ann",
            referee=self.address,
            other_referees=self.others,
            open_tables=self.open_tables,
        )

    async def Play(self, requests, context):
        peer = Peer(context)
        peer.frames.append(await anext(requests))
        for older in self.peers:
            if older.metadata["authorization"] == peer.metadata["authorization"]:
                older.end(grpc.StatusCode.ABORTED, "a newer stream took this one's place")
        self.peers.append(peer)
        peer.send(greeting=self.greeting())

        async def listen():
            async for frame in requests:
                peer.frames.append(frame)

        listening = asyncio.create_task(listen())
        try:
            while not isinstance(item := await peer.outbox.get(), tuple):
                await context.write(item)
            if item[0] is not grpc.StatusCode.OK:
                await context.abort(*item)
        finally:
            peer.open = False
            listening.cancel()
