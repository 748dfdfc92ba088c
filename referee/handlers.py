"""What the handlers of calls other than play stand on.

Each checks its caller, and calls one function of the service.
"""

from dataclasses import dataclass

from arena.service.tasks import Nudge
from arena.store import Store


@dataclass
class Handlers:
    store: Store
    nudge: Nudge
