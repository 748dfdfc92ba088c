"""What the handlers of calls other than play stand on.

Each checks its caller, and calls one function of the service.
"""

from dataclasses import dataclass

from arena.service.privacy import store_seen_by
from arena.service.tasks import Nudge
from arena.store import Store
from referee.gate import caller


@dataclass
class Reader:
    whole_store: Store
    """With the private leagues in it, whoever is calling."""

    @property
    def store(self) -> Store:
        """As the caller may see it, so that a handler has no privacy of its own to remember."""
        return store_seen_by(self.whole_store, caller.get())


@dataclass
class Handlers(Reader):
    nudge: Nudge
