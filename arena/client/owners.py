from arena.client.calls import Calls


class OwnerCalls(Calls):
    pass
