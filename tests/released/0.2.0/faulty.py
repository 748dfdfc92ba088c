from arena.sdk import Bot


class Faulty(Bot):
    def move(self, view):
        raise RuntimeError("an example of a fault")
