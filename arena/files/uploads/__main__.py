"""`python -m arena.files.uploads FROM TO OPTIONS`: `repack`, in a process of its own.

FROM and TO are open file descriptors, and OPTIONS is the entry and the languages, in JSON. It
prints the `Packed`, or the refusal, as JSON.
"""

import json
import os
import sys

import msgspec

from arena.errors import ArenaError
from arena.files.languages import SourceKind
from arena.files.uploads.archive import repack

if __name__ == "__main__":
    os.nice(10)  # Bots that are thinking come first.
    entry, known = msgspec.json.decode(sys.argv[3], type=tuple[str, dict[str, SourceKind]])
    with os.fdopen(int(sys.argv[1]), "rb") as source, os.fdopen(int(sys.argv[2]), "wb") as target:
        try:
            report = repack(source, target, entry, known=known)._asdict()
        except ArenaError as error:
            report = {"error": type(error).__name__, "why": str(error)}
    print(json.dumps(report))
