#!/runtime/bin/python
"""A bot that knows nothing of the arena but the `protos.binpb` in its working folder.

It plays from afar, or as an uploaded executable, to which `ARENA_URL` names a socket.
"""

import os
from pathlib import Path
from queue import SimpleQueue

import grpc
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.message_factory import GetMessages

messages = GetMessages(FileDescriptorSet.FromString(Path("protos.binpb").read_bytes()).file)
Request, Response = messages["arena.v1.PlayRequest"], messages["arena.v1.PlayResponse"]
play = grpc.insecure_channel(os.environ["ARENA_URL"]).stream_stream(
    "/arena.v1.PlayService/Play", Request.SerializeToString, Response.FromString
)

outbox = SimpleQueue()
outbox.put(Request(hello={"games": ["single-pack"]}))
token = [("authorization", f"Bearer {os.environ['ARENA_TOKEN']}")]
for frame in play(iter(outbox.get, None), metadata=token):
    readies = [{"table": offer.table} for offer in frame.offers]
    answers = [{"turn": turn.id, "move": turn.legal[0]} for turn in frame.turns]
    outbox.put(Request(readies=readies, answers=answers))
