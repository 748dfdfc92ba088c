"""Try a sandbox as a runner would, for `arena doctor`. If that fails, the last line says why."""

import asyncio
import os
import sys
from pathlib import Path

from arena.errors import ArenaError
from arena.settings import cache_folder
from workers.runner.sandbox import Runtime, SandboxLimits, probe

if __name__ == "__main__":
    requirements = os.environ.get("ARENA_REQUIREMENTS", "").strip()
    runtime = Runtime(cache_folder() / "runtime", Path(requirements) if requirements else None)
    try:
        sys.exit(asyncio.run(probe(runtime, SandboxLimits.from_environment())) or 0)
    except ArenaError as error:
        sys.exit(str(error))
