"""Run the simulation on many seeds, or replay one: `python -m tests.simulation --seeds 0:100`."""

import argparse
import sys
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.harness import RedisServer
from tests.simulation.world import Broken, simulate


def seeds(text):
    first, _, end = text.partition(":")
    return range(int(first), int(end) if end else int(first) + 1)


def run(seed, client, only, show_trace):
    try:
        trace = simulate(seed, client, only=only)
    except Broken as broken:
        print(*broken.trace[:-15] if show_trace else (), broken, sep="\n", flush=True)
        return False
    digest = sha256("\n".join(trace).encode()).hexdigest()[:12]
    summary = f"seed {seed}: every promise kept, in {len(trace)} steps ({digest})"
    print(*trace if show_trace else (), summary, sep="\n", flush=True)
    return True


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.simulation", description=__doc__)
    parser.add_argument("--seeds", type=seeds, default="0:20", help="N, or A:B for A to B - 1")
    parser.add_argument(
        "--only", action="append", default=[], metavar="FAULT", help="such as kill; may be repeated"
    )
    parser.add_argument("--trace", action="store_true", help="print every step")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        server = RedisServer(Path(folder), "--appendonly", "no")
        try:
            settings = server.client, options.only, options.trace
            failed = [seed for seed in options.seeds if not run(seed, *settings)]
        finally:
            server.kill()
    print(f"{len(options.seeds)} seeds; failed: {', '.join(map(str, failed)) or 'none'}")
    sys.exit(bool(failed))


main()
