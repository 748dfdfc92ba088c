from arena.store.database import Database


class Runners:
    def __init__(self, database: Database) -> None:
        self._database = database
