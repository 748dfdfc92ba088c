"""Making one sandbox of a child of the fork server: new namespaces, files, limits and no privilege.

The child is the sandbox's `init`, and forks the bot. On their socket the runner sends an `Order`
with the three standard streams. The bot answers with the sandbox's /proc and scratch space:
whatever fails before that is the runner's failure. Last, `init` sends the bot's exit status, once
nothing else is left. It ends the sandbox early if the runner hangs up.
"""

import ctypes
import os
import resource
import select
import signal
import socket
import struct
import threading
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import msgspec

from .order import BOT, NOBODY, SCRATCH, Order

# Linux's values, which are the same on every processor that is supported.
_NEWNS, _NEWUTS, _NEWIPC = 0x20000, 0x4000000, 0x8000000
_NEWUSER, _NEWPID, _NEWNET = 0x10000000, 0x20000000, 0x40000000
_RDONLY, _NOSUID, _NODEV, _NOEXEC, _REMOUNT, _BIND = 0x1, 0x2, 0x4, 0x8, 0x20, 0x1000
_RECURSIVE = 0x4000
_PR_SET_DUMPABLE, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 4, 22, 2
_CAPABILITY_VERSION, _SA_NOCLDSTOP = 0x20080522, 1
_SIG_BLOCK, _SIG_UNBLOCK, _SIGNAL_SET_BYTES = 0, 1, 128
_ONLY_SIGCHLD = (1 << signal.SIGCHLD - 1).to_bytes(_SIGNAL_SET_BYTES, "little")
_ONLY_FOR_DEATHS = struct.pack(f"P{_SIGNAL_SET_BYTES}xiP", signal.SIG_DFL, _SA_NOCLDSTOP, 0)
_MOST_BYTES = 1 << 20
_HIDDEN_FILES = [path for path in ("/proc/cmdline", "/proc/keys") if Path(path).exists()]
"""Even a fresh /proc shows the host's, and either may hold a secret."""

_libc = ctypes.PyDLL(None, use_errno=True)
_FUNCTIONS = {
    name: getattr(_libc, name)
    for name in (
        "capset",
        "fork",
        "mount",
        "prctl",
        "setns",
        "sigaction",
        "signalfd",
        "sigprocmask",
        "unshare",
    )
}
"""The server looks them up once, for all its children."""
_read_order = msgspec.json.Decoder(Order).decode


def fork_init(own_namespace: int) -> int:
    """As `os.fork`, but the child is the first process of a new namespace."""
    _call("unshare", _NEWPID)
    # Python's handlers are slow, and with no other thread can be left to the bot's own fork.
    if child := _call("fork") if threading.active_count() == 1 else os.fork():
        _call("setns", own_namespace, _NEWPID)
    return child


def enter(channel: socket.socket, rules: bytes) -> Order:
    """Call it as `init`. It returns only in the bot's process, which is bound by the `rules`."""
    message, streams, _, _ = socket.recv_fds(channel, _MOST_BYTES, 3)
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
    order = _read_order(message)
    os.closerange(3, channel.fileno())
    os.closerange(channel.fileno() + 1, max(map(int, os.listdir("/proc/self/fd"))) + 1)  # noqa: PTH208
    _call("unshare", _NEWNS | _NEWUTS | _NEWIPC | _NEWNET)
    _mount_files(order)
    _give_up_privilege()
    deaths = _watch_for_deaths()
    if bot := os.fork():
        _run_init(channel, bot, deaths)

    os.close(deaths)
    _call("sigprocmask", _SIG_UNBLOCK, _ONLY_SIGCHLD, None)
    os.setsid()  # A freeze stops this group, and leaves init to hear the runner.
    _prctl(_PR_SET_DUMPABLE, 1)
    shown = [os.open(path, os.O_RDONLY | os.O_DIRECTORY) for path in ("/proc", SCRATCH)]
    _set_limits(order.rlimits)
    filter_calls(rules)
    socket.send_fds(channel, [b"."], shown)
    for descriptor in (channel.detach(), *shown):
        os.close(descriptor)
    return order


def filter_calls(rules: bytes) -> None:
    """Bind this thread, and all that descends from it, by a BPF program."""
    steps = ctypes.create_string_buffer(rules)
    program = struct.pack("HP", len(rules) // 8, ctypes.addressof(steps))
    _call("prctl", _PR_SET_SECCOMP, ctypes.c_ulong(_SECCOMP_MODE_FILTER), program)


def _mount_files(order: Order) -> None:
    # The server has every bot's files at BOT, where this bot's own then hide them for good.
    for place in sorted(order.mounts, key=lambda place: place == BOT):
        _mount(f"{BOT}/{order.mounts[place]}", place, _BIND)
    os.chdir(SCRATCH)
    _mount("tmpfs", SCRATCH, _NOSUID | _NODEV, "tmpfs", f"mode=1777,size={order.scratch_bytes}")
    for name in os.listdir():  # noqa: PTH208 (a toolchain in /tmp, which that has just covered)
        Path(SCRATCH, name).mkdir()
        _mount(name, f"{SCRATCH}/{name}", _BIND | _RECURSIVE)
    _mount("proc", "/proc", _RDONLY | _NOSUID | _NODEV | _NOEXEC, "proc")
    for path in _HIDDEN_FILES:
        _mount(os.devnull, path, _BIND)
        _mount("", path, _REMOUNT | _BIND | _RDONLY | _NOSUID | _NODEV | _NOEXEC)
    os.chdir(order.folder)


def _give_up_privilege() -> None:
    if os.getuid() == 0:
        os.setgroups([])
        os.setresgid(NOBODY, NOBODY, NOBODY)
        os.setresuid(NOBODY, NOBODY, NOBODY)
    # Only in a user namespace of its own does the limit on processes count this sandbox's alone.
    _call("unshare", _NEWUSER)
    _call("capset", struct.pack("Ii", _CAPABILITY_VERSION, 0), bytes(24))
    _prctl(_PR_SET_DUMPABLE, 0)


def _set_limits(rlimits: dict[str, int]) -> None:
    for name, wanted in rlimits.items():
        kind = getattr(resource, f"RLIMIT_{name}")
        _, ceiling = resource.getrlimit(kind)
        most = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (most, most))


def _watch_for_deaths() -> int:
    """A descriptor that is readable when a child has ended, and not at each freeze and thaw."""
    _call("sigprocmask", _SIG_BLOCK, _ONLY_SIGCHLD, None)
    _call("sigaction", signal.SIGCHLD, _ONLY_FOR_DEATHS, None)
    return _call("signalfd", -1, _ONLY_SIGCHLD, 0)


def _run_init(channel: socket.socket, bot: int, deaths: int) -> NoReturn:
    os.closerange(0, 3)
    statuses: dict[int, int] = {}
    while bot not in statuses and select.select([channel.fileno(), deaths], [], [])[0] == [deaths]:
        os.read(deaths, _MOST_BYTES)
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == bot:
                    statuses[bot] = ended[1]
    with suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            statuses.setdefault(*os.wait())
    with suppress(ConnectionError):
        channel.send(b"%d" % os.waitstatus_to_exitcode(statuses[bot]))
    os._exit(0)


def _mount(source: str, place: str, flags: int, kind: str = "", options: str = "") -> None:
    words = map(os.fsencode, (source, place, kind))
    _call("mount", *words, ctypes.c_ulong(flags), options.encode(), about=place)


def _prctl(option: int, value: int) -> None:
    _call("prctl", option, ctypes.c_ulong(value))


def _call(name: str, *arguments: object, about: str = "") -> int:
    if (result := _FUNCTIONS[name](*arguments)) < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number), f"{name} {about}".strip())
    return int(result)
