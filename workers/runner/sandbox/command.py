"""What bubblewrap is told."""

import os
from pathlib import Path

from arena.errors import InvalidInput, Unavailable, quoted
from arena.limits import MIB
from workers.runner.sandbox import layers
from workers.runner.sandbox.limits import SandboxLimits
from workers.runner.sandbox.runtime import Runtime, folders_above

SCRATCH = "/tmp"
_BOT = Path("/bot")
_SOCKET = Path("/run/arena.sock")
URL = f"unix:{_SOCKET}"
_SCRIPTS = layers.SDK / "_inside"
_NOBODY = "65534"
_STACK_BYTES = 8 * MIB
_TELLTALES = (Path("/proc/cmdline"), Path("/proc/keys"))
"""The host's, even in a fresh /proc, and either may hold a secret."""

_THREAD_COUNTS = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "RAYON")
_ENVIRONMENT = {
    "ARENA_URL": URL,
    "HOME": SCRATCH,
    "TMPDIR": SCRATCH,
    "LANG": "C.UTF-8",
    "PATH": str(layers.PYTHON.parent),
    "LD_LIBRARY_PATH": str(layers.ROOT / "base/lib"),
    "PYTHONUNBUFFERED": "1",
    "GRPC_VERBOSITY": "ERROR",
    # Or gRPC restarts its threads in each child that a bot forks, which may then abort or hang.
    "GRPC_ENABLE_FORK_SUPPORT": "0",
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


def bot_command(bot_folder: Path, entry: str | Path) -> list[str | Path]:
    """How the entry is run inside. An executable is given the permission that a zip loses."""
    if not bot_folder.is_dir():
        raise Unavailable(f"cannot start a sandbox: there is no folder {bot_folder}")
    name = Path(entry)
    file = bot_folder / name
    within = not name.is_absolute() and ".." not in name.parts
    found = os.path.isfile(file)  # noqa: PTH113 (pathlib's would raise for too long a name)
    if not (within and found and file.resolve().is_relative_to(bot_folder.resolve())):
        raise InvalidInput(f"there is no file {quoted(str(entry))} in the bot's folder")
    if name.suffix.lower() == ".py":
        return [layers.PYTHON, "-P", _SCRIPTS / "play.py", _BOT / name]
    if (mode := file.stat().st_mode) & 0o111 != 0o111:
        file.chmod(mode | 0o111)
    return [_BOT / name]


def first_command(limits: SandboxLimits, line: int) -> list[str | Path]:
    """What goes before the bot's own command. It speaks on the descriptor `line`."""
    rlimits = {
        "NPROC": limits.processes,
        "NOFILE": limits.open_files,
        # Only a backstop for the watch on memory: it counts what is reserved and never touched.
        "DATA": 2 * limits.memory_bytes + limits.processes * _STACK_BYTES,
        "STACK": _STACK_BYTES,
        "SIGPENDING": 1024,
        "CORE": 1,  # Unlike 0, this also keeps a dump from the system's crash handler.
        "NICE": 0,
        "RTPRIO": 0,
    }
    listed = ",".join(f"{name}={most}" for name, most in rlimits.items())
    return [layers.PYTHON, "-IS", _SCRIPTS / "enter.py", str(line), _NOBODY, listed]


def options(
    runtime: Runtime, limits: SandboxLimits, bot_folder: Path, socket_path: Path, token: str
) -> list[str | Path]:
    """The sandbox's namespaces, files and environment."""
    if is_root():
        # Bubblewrap stays root, to reach folders that only root can; `enter.py` then gives it up.
        user = ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        layers.open_to_all(bot_folder.resolve())
        socket_path.chmod(0o666)
    else:
        user = ["--uid", _NOBODY, "--gid", _NOBODY, "--disable-userns"]
    environment = {**_ENVIRONMENT, "ARENA_TOKEN": token}
    return [
        *("--unshare-all", "--unshare-user", "--hostname", "sandbox"),
        *("--die-with-parent", "--new-session", "--cap-drop", "ALL", *user),
        *("--perms", "1777", "--size", str(limits.scratch_bytes), "--tmpfs", SCRATCH),
        *runtime.mounts(),
        *("--dir", "/dev", *_DEVICES),
        *("--proc", "/proc", "--remount-ro", "/proc"),
        *(word for path in _TELLTALES if path.exists() for word in ("--ro-bind", os.devnull, path)),
        *("--ro-bind", bot_folder.absolute(), _BOT, "--chdir", _BOT),
        *(*folders_above(_SOCKET), "--ro-bind", socket_path.absolute(), _SOCKET),
        *("--remount-ro", "/"),
        *(word for pair in environment.items() for word in ("--setenv", *pair)),
    ]
