from arena.client.calls import Calls


class UploadCalls(Calls):
    pass
