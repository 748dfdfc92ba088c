"""What bubblewrap is told: the namespaces, files and environment of a fork server."""

import os
from collections.abc import Sequence
from pathlib import Path

from arena.process import GRPC_VARIABLES
from arena.sandbox import layers
from arena.sandbox.inside.order import BOT, BUILD, NOBODY, SCRATCH, SOCKET
from arena.sandbox.runtime import Runtime, folders_above

URL = f"unix:{SOCKET}"

_THREAD_COUNTS = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "RAYON")
_ENVIRONMENT = {
    "ARENA_URL": URL,
    "HOME": SCRATCH,
    "TMPDIR": SCRATCH,
    "LANG": "C.UTF-8",
    "PATH": str(layers.PYTHON.parent),
    "LD_LIBRARY_PATH": str(layers.ROOT / "base/lib"),
    "PYTHONUNBUFFERED": "1",
    **GRPC_VARIABLES,
    **{f"{library}_NUM_THREADS": "1" for library in _THREAD_COUNTS},
}
_DEVICES = (
    *(
        word
        for name in ("null", "full", "random", "urandom")
        for word in ("--dev-bind", f"/dev/{name}", f"/dev/{name}")
    ),
    # It reads the same, but cannot be mapped as shared memory that nothing would count.
    *("--symlink", "full", "/dev/zero"),
    *("--symlink", SCRATCH, "/dev/shm"),
    *("--symlink", "/proc/self/fd", "/dev/fd"),
    *("--symlink", "fd/0", "/dev/stdin"),
    *("--symlink", "fd/1", "/dev/stdout"),
    *("--symlink", "fd/2", "/dev/stderr"),
)


def is_root() -> bool:
    return os.geteuid() == 0


def options(runtime: Runtime, folder: Path, tools: Sequence[Path]) -> list[str | Path]:
    """The server sees all of `folder`, and hands each sandbox its own part."""
    if is_root():
        # It stays root, to reach folders that only root can. Each sandbox then gives that up.
        user = ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    else:
        user = ["--uid", str(NOBODY), "--gid", str(NOBODY)]
    return [
        *("--unshare-all", "--unshare-user", "--hostname", "sandbox"),
        *("--die-with-parent", "--new-session", "--cap-drop", "ALL"),
        *("--cap-add", "CAP_SYS_ADMIN", *user),  # It holds only in these namespaces.
        *("--dir", SCRATCH, "--dir", BUILD),
        *runtime.mounts(tools),
        *("--dir", "/dev", *_DEVICES),
        *("--proc", "/proc"),
        *("--ro-bind", folder.absolute(), BOT, "--chdir", "/"),
        *(*folders_above(Path(SOCKET)), "--ro-bind", os.devnull, SOCKET),
        *("--remount-ro", "/"),
        *(word for pair in _ENVIRONMENT.items() for word in ("--setenv", *pair)),
    ]
