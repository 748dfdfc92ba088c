"""A bot that keeps what it was shown."""

import threading

from arena.sdk import Bot
from tests.sdk.scripted import offer

STUCK = "9H"
"""The hand with which a bot waits for its gate."""


def spy(gate=None):
    class Spy(Bot):
        calls, outcomes = [], []

        def move(self, view):
            self.calls.append((self, view, threading.current_thread()))
            if view.hand == (STUCK,):
                gate.wait()
            return view.legal[-1]

        def finish(self, outcome):
            self.outcomes.append((self, outcome))

    return Spy


async def seated(server, online, bot_class, tables=1):
    online(bot_class)
    peer = await server.next_peer()
    server.open_tables = range(1, tables + 1)
    peer.send(offers=map(offer, server.open_tables))
    return peer
