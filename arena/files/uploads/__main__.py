"""`python -m arena.files.uploads FROM TO ENTRY`: `repack`, in a process of the service's.

FROM and TO are open file descriptors. It prints the `Packed`, or the refusal, as JSON.
"""

import json
import os
import sys

from arena.errors import ArenaError
from arena.files.uploads import repack

if __name__ == "__main__":
    os.nice(10)  # Bots that are thinking come first.
    with os.fdopen(int(sys.argv[1]), "rb") as source, os.fdopen(int(sys.argv[2]), "wb") as target:
        try:
            report = repack(source, target, json.loads(sys.argv[3]))._asdict()
        except ArenaError as error:
            report = {"error": type(error).__name__, "why": str(error)}
    print(json.dumps(report))
