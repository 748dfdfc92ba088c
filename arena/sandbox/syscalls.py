"""The system calls that a bot may not make, as a seccomp filter.

Namespaces hide the machine. This closes the ways round the limits, and between two sandboxes.
"""

from errno import EAFNOSUPPORT, ENOSYS, EPERM
from functools import cache
from tempfile import TemporaryFile
from typing import NamedTuple

from arena.errors import Unavailable

PROCESSORS = ("x86_64", "aarch64")

# Linux's values, which are the same on both processors.
_SIGCHLD, _SIGCONT = 17, 18
_CLONE_NEWUSER, _AF_UNIX, _SO_SNDBUF, _PR_SET_PDEATHSIG = 0x10000000, 1, 7, 1
_MAP_SHARED_ANONYMOUS, _MAP_HUGETLB = 0x21, 0x40000
_F_SETLK, _F_SETLKW, _F_SETSIG, _F_OFD_SETLK, _F_OFD_SETLKW = 6, 7, 10, 37, 38
_F_SETLEASE, _F_NOTIFY, _F_SETPIPE_SZ = 1024, 1026, 1031

_IGNORED = 0
"""In place of an error: the call succeeds and does nothing, which libraries take more quietly."""
_TOO_NEW = range(453, 640)
"""Calls newer than fchmodat2 are answered as by a kernel that lacks them."""


class _When(NamedTuple):
    argument: int
    value: int
    mask: int = 0xFFFFFFFF
    equal: bool = True


class _Rule(NamedTuple):
    call: str | int
    error: int = EPERM
    when: _When | None = None


def _fcntl(error: int, *commands: int) -> list[_Rule]:
    return [_Rule("fcntl", error, _When(1, command)) for command in commands]


_RULES = (
    # It stays on its core, and in the one process group that a freeze stops.
    _Rule("sched_setaffinity", _IGNORED),
    _Rule("setsid"),
    _Rule("setpgid"),
    # Its waits for the core are given back, so it may neither lengthen them nor hide their cause:
    # the kernel keeps no count of the time of children whose parent ignores SIGCHLD.
    _Rule("setpriority", _IGNORED),
    _Rule("sched_setscheduler", _IGNORED),
    _Rule("sched_setattr", _IGNORED),
    _Rule("rt_sigaction", _IGNORED, _When(0, _SIGCHLD)),
    # Nothing inside can send SIGCONT, now or later.
    _Rule("kill", when=_When(1, _SIGCONT)),
    _Rule("tkill", when=_When(1, _SIGCONT)),
    _Rule("tgkill", when=_When(2, _SIGCONT)),
    _Rule("rt_sigqueueinfo", when=_When(1, _SIGCONT)),
    _Rule("rt_tgsigqueueinfo", when=_When(2, _SIGCONT)),
    _Rule("pidfd_send_signal", when=_When(1, _SIGCONT)),
    _Rule("clone", when=_When(0, _SIGCONT, mask=0xFF)),
    _Rule("prctl", when=_When(0, _PR_SET_PDEATHSIG)),
    _Rule("timer_create"),
    *_fcntl(EPERM, _F_SETSIG),
    # No namespaces of its own. A filter cannot read clone3's flags; libc falls back to clone.
    _Rule("unshare"),
    _Rule("setns"),
    _Rule("clone", when=_When(0, _CLONE_NEWUSER, mask=_CLONE_NEWUSER)),
    _Rule("clone3", ENOSYS),
    # No memory that is counted against neither a process nor the scratch space.
    _Rule("memfd_create", ENOSYS),
    _Rule(447, ENOSYS),  # memfd_secret, which libseccomp before 2.5.2 cannot name
    _Rule("mmap", when=_When(3, _MAP_SHARED_ANONYMOUS, mask=_MAP_SHARED_ANONYMOUS)),
    _Rule("mmap", when=_When(3, _MAP_HUGETLB, mask=_MAP_HUGETLB)),
    _Rule("shmget"),
    _Rule("semget"),
    _Rule("msgget"),
    _Rule("mq_open"),
    _Rule("vmsplice"),
    _Rule("listen"),
    _Rule("setsockopt", _IGNORED, _When(2, _SO_SNDBUF)),
    *_fcntl(EPERM, _F_SETPIPE_SZ),
    # No messages through locks and watches on the read-only files that all sandboxes see.
    _Rule("flock", _IGNORED),
    *_fcntl(_IGNORED, _F_SETLK, _F_SETLKW, _F_OFD_SETLK, _F_OFD_SETLKW),
    *_fcntl(EPERM, _F_SETLEASE, _F_NOTIFY),
    _Rule("inotify_init"),
    _Rule("inotify_init1"),
    _Rule("fanotify_init"),
    # No hold on the sandbox's init, whose death would pass for a failure of ours.
    _Rule("prlimit64", when=_When(0, 1)),
    _Rule("ptrace"),
    _Rule("process_vm_readv"),
    _Rule("process_vm_writev"),
    _Rule("pidfd_getfd"),
    # Parts of the kernel that no namespace divides, or that have often been broken into.
    _Rule("socket", EAFNOSUPPORT, _When(0, _AF_UNIX, equal=False)),
    _Rule("socketpair", EAFNOSUPPORT, _When(0, _AF_UNIX, equal=False)),
    _Rule("add_key"),
    _Rule("request_key"),
    _Rule("keyctl"),
    _Rule("syslog"),
    _Rule("bpf"),
    _Rule("perf_event_open"),
    _Rule("userfaultfd"),
    _Rule("io_uring_setup", ENOSYS),
    *(_Rule(number, ENOSYS) for number in _TOO_NEW),
)


_USED_TO_SET_UP = ("unshare", "setns", "setsid", "rt_sigaction")


@cache
def seccomp_filters() -> tuple[bytes, bytes]:
    """The rules as two BPF programs for this processor: a fork server's, and a sandbox's own.

    A filter takes time to load, so the server bears all the rules that it can, and hands them down.
    """
    return (
        _program([rule for rule in _RULES if rule.call not in _USED_TO_SET_UP]),
        _program([rule for rule in _RULES if rule.call in _USED_TO_SET_UP]),
    )


def _program(rules: list[_Rule]) -> bytes:
    try:
        import pyseccomp as seccomp
    except (ImportError, RuntimeError, OSError):
        raise Unavailable(
            "libseccomp is not installed: install it, as with `apt install libseccomp2`"
        ) from None

    program = seccomp.SyscallFilter(seccomp.ALLOW)
    program.set_attr(seccomp.Attr.ACT_BADARCH, seccomp.KILL_PROCESS)
    for call, error, when in rules:
        if when is None:
            tests = []
        elif when.equal:
            tests = [seccomp.Arg(when.argument, seccomp.MASKED_EQ, when.mask, when.value)]
        else:
            tests = [seccomp.Arg(when.argument, seccomp.NE, when.value)]
        program.add_rule(seccomp.ERRNO(error), call, *tests)
    with TemporaryFile() as file:
        program.export_bpf(file)
        file.seek(0)
        return file.read()
