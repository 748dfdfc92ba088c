"""The calls about class lists."""

from arena.client.calls import Calls


class RosterCalls(Calls):
    pass
