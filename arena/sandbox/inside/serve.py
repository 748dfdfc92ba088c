"""The fork server: `python -m _inside.serve CONTROL MODULE...`.

It loads the SDK and those modules once, so that no game waits for Python to start. All that it is
ever sent is the filters of system calls, and then a socket for each sandbox, which only its child
reads. So it never runs a bot's code or sees a card, and no game leaves a trace in it.
"""

import gc
import os
import signal
import socket
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module

from . import confine, run

_MOST_BYTES = 1 << 16


def main(control: socket.socket, modules: Sequence[str]) -> None:
    shared_rules, rules = control.recv(_MOST_BYTES), control.recv(_MOST_BYTES)
    run.warm_up()
    for name in modules:
        with suppress(Exception):  # A bot that needs it will be told why, by its own import.
            import_module(name)
    confine.filter_calls(shared_rules)
    gc.freeze()  # Otherwise a child's first collection would copy all the pages that it shares.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A bot can signal its init only by a handler.
    own_namespace = os.open("/proc/self/ns/pid", os.O_RDONLY)
    control.send(b".")
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        with socket.socket(fileno=descriptors[0]) as channel:
            if not confine.fork_init(own_namespace):
                control.close()
                _become_a_sandbox(channel, rules)


def _become_a_sandbox(channel: socket.socket, rules: bytes) -> None:
    status = 1
    try:
        status = run.run(confine.enter(channel, rules))
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


if __name__ == "__main__":
    main(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:])
