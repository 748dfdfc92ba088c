"""A sandbox's first program: `enter.py LINE UID LIMITS COMMAND...`. It becomes the command.

Whatever fails before it speaks on the line is the runner's failure, and after that the bot's.
"""

import _signal  # type: ignore[import-not-found]  # `signal` would take as long as all the rest.
import os
import resource
import sys


def main(line: str, uid: str, limits: str, *command: str) -> None:
    if os.getuid() == 0:
        user = int(uid)
        os.setgroups([])
        os.setresgid(user, user, user)
        os.setresuid(user, user, user)  # With root go its last capabilities.

    # Only in here does the limit on processes count this sandbox's, and not all of the user's.
    for limit in limits.split(","):
        name, wanted = limit.split("=")
        kind = getattr(resource, f"RLIMIT_{name}")
        _, ceiling = resource.getrlimit(kind)
        most = int(wanted) if ceiling == resource.RLIM_INFINITY else min(int(wanted), ceiling)
        resource.setrlimit(kind, (most, most))
    for ignored_by_python in (_signal.SIGPIPE, _signal.SIGXFSZ):
        _signal.signal(ignored_by_python, _signal.SIG_DFL)
    descriptors = [int(name) for name in os.listdir("/proc/self/fd")]  # noqa: PTH208

    os.write(int(line), b".")
    if not os.read(int(line), 1):
        sys.exit("the runner has gone")
    os.closerange(3, max(descriptors) + 1)
    try:
        os.execv(command[0], command)
    except FileNotFoundError:
        sys.exit(f"cannot start {command[0]}: the loader or interpreter that it names is not here")
    except OSError as error:
        sys.exit(f"cannot start {command[0]}: {error.strerror}")


if __name__ == "__main__":
    main(*sys.argv[1:])
