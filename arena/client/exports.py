"""The calls that export a season."""

from arena.client.calls import Calls


class ExportCalls(Calls):
    pass
