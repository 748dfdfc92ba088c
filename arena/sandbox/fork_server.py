"""A warm Python under bubblewrap, from which sandboxes are forked: see `inside/serve.py`."""

import asyncio
import json
import os
import shutil
import signal
import socket
import subprocess
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Self

from arena.errors import Unavailable, one_line
from arena.process import GRPC_VARIABLES
from arena.sandbox import layers
from arena.sandbox.inside.order import BOT, BUILD, NOBODY, SCRATCH, SOCKET, URL
from arena.sandbox.pipes import OutputLog
from arena.sandbox.runtime import Runtime, folders_above
from arena.sandbox.syscalls import seccomp_filters

NO_BUBBLEWRAP = "bubblewrap is not installed: install it, as with `apt install bubblewrap`"

_START_SECONDS = 60
_OUTPUT_BYTES = 4096
_THREAD_COUNTS = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "RAYON")
_ENVIRONMENT = {
    "ARENA_URL": URL,
    "HOME": SCRATCH,
    "TMPDIR": SCRATCH,
    "LANG": "C.UTF-8",
    "PATH": str(layers.PYTHON.parent),
    "LD_LIBRARY_PATH": str(layers.ROOT / "base/lib"),
    "PYTHONUNBUFFERED": "1",
    "PYTHONHASHSEED": "0",  # As in local play. A set's order must not depend on the runner.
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


ServerKind = tuple[tuple[Path, ...], tuple[str, ...]]
"""The tools that it shows of this machine, and the modules that it has loaded."""


class ForkServer:
    """It ends with this process, however that ends, and takes all of its sandboxes with it."""

    def __init__(self, control: socket.socket, resources: ExitStack) -> None:
        self._control, self._resources = control, resources

    @classmethod
    async def start(cls, runtime: Runtime, folder: Path, kind: ServerKind, core: int) -> Self:
        """Raises `Unavailable` or `OSError`. It lives no longer than the thread that calls this."""
        tools, modules = kind
        options = await asyncio.to_thread(_options, runtime, folder, tools)
        if not (bubblewrap := shutil.which("bwrap")):
            raise Unavailable(NO_BUBBLEWRAP)
        with ExitStack() as resources:
            output = resources.enter_context(closing(OutputLog(_OUTPUT_BYTES)))
            with ExitStack() as theirs:
                (info, its_info), (gate, its_gate), (control, its_control) = (
                    socket_pair(resources, theirs, each)
                    for each in (socket.SOCK_STREAM, socket.SOCK_STREAM, socket.SOCK_SEQPACKET)
                )
                wait = "--userns-block-fd" if is_root() else "--block-fd"
                words = [bubblewrap, "--info-fd", its_info, wait, its_gate, *options, "--"]
                words += [layers.PYTHON, "-Pm", "_inside.serve", its_control, *modules]
                for rules in seccomp_filters():
                    control.send(rules)
                process = subprocess.Popen(  # noqa: ASYNC220
                    list(map(str, words)),
                    env={},
                    stdin=subprocess.DEVNULL,
                    stdout=output.writer,
                    stderr=output.writer,
                    pass_fds=(its_info, its_gate, its_control),
                    start_new_session=True,
                    umask=0o077,
                )
            resources.callback(_kill, process)
            try:
                async with asyncio.timeout(_START_SECONDS):
                    await _set_up(info, gate, core)
                    await _receive(control)
            except (OSError, EOFError) as error:
                resources.close()
                raise failure_to_start(error, str(output)) from None
            return cls(control, resources.pop_all())

    @property
    def is_running(self) -> bool:
        with suppress(BlockingIOError):
            return self._control.fileno() >= 0 and bool(self._control.recv(1))
        return True

    def fork(self, channel: int) -> None:
        """Have it make a sandbox, which will speak on that descriptor."""
        socket.send_fds(self._control, [b"."], [channel])

    def close(self) -> None:
        self._resources.close()


def is_root() -> bool:
    return os.geteuid() == 0


def failure_to_start(error: Exception, output: str = "") -> Unavailable:
    cause = last_line(output) or str(error) or "bubblewrap gave no answer"
    return Unavailable(f"cannot start a sandbox: {one_line(cause, 400)}")


def last_line(output: str) -> str:
    return output.strip().rpartition("\n")[2]


def socket_pair(ours: ExitStack, theirs: ExitStack, kind: int) -> tuple[socket.socket, int]:
    near, far = socket.socketpair(type=kind)
    near.setblocking(False)
    return ours.enter_context(near), theirs.enter_context(far).fileno()


def _options(runtime: Runtime, folder: Path, tools: Sequence[Path]) -> list[str | Path]:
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


def _kill(bubblewrap: subprocess.Popen[bytes]) -> None:
    """Kill its whole group: a child that has not been set up would wait for it for ever."""
    with suppress(ProcessLookupError):
        os.killpg(bubblewrap.pid, signal.SIGKILL)
    bubblewrap.wait()


async def _set_up(info: socket.socket, gate: socket.socket, core: int) -> None:
    """Adjust bubblewrap's first process in the namespaces, from which all the others descend."""
    report = b""
    while not report.rstrip().endswith(b"}"):
        report += await _receive(info)
    first = json.loads(report)["child-pid"]
    os.sched_setaffinity(first, {core})
    _adjust(Path(f"/proc/{first}"))
    gate.send(b".")


def _adjust(process: Path) -> None:
    (process / "oom_score_adj").write_text("1000")  # If the machine runs out, a bot goes first.
    if is_root():  # Bubblewrap would map root alone, and leave no other uid to become.
        for name in ("uid_map", "gid_map"):
            ranges = map(str.split, Path("/proc/self", name).read_text().splitlines())
            (process / name).write_text("".join(f"{at} {at} {size}\n" for at, _, size in ranges))


async def _receive(connection: socket.socket) -> bytes:
    if data := await asyncio.get_running_loop().sock_recv(connection, 4096):
        return data
    raise EOFError
