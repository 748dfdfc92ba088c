#!/runtime/bin/python
"""Uploaded with no suffix, it is a program that speaks the protocol, and never exits by itself."""

import os
from queue import SimpleQueue

import grpc

from arena.v1.play_pb2 import Answer, Hello, PlayRequest, Ready
from arena.v1.play_pb2_grpc import PlayServiceStub

outbox = SimpleQueue()
outbox.put(PlayRequest(hello=Hello(games=["single-pack"])))
service = PlayServiceStub(grpc.insecure_channel(os.environ["ARENA_URL"]))
token = [("authorization", f"Bearer {os.environ['ARENA_TOKEN']}")]
for frame in service.Play(iter(outbox.get, None), metadata=token):
    readies = [Ready(table=offer.table) for offer in frame.offers]
    answers = [Answer(turn=turn.id, move=turn.legal[0]) for turn in frame.turns]
    outbox.put(PlayRequest(readies=readies, answers=answers))
