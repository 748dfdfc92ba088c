"""The system calls that a bot may not make, as a seccomp filter.

Namespaces hide the machine. This closes the ways round the limits, and between two sandboxes.
"""

import struct
from errno import EAFNOSUPPORT, ENOSYS, EPERM
from functools import cache
from typing import NamedTuple

PROCESSORS = ("x86_64", "aarch64")
_AUDIT_ARCHES = (0xC000003E, 0xC00000B7)

# Linux's values, which are the same on both processors.
_SIGCHLD, _SIGCONT = 17, 18
_CLONE_NEWUSER, _AF_UNIX, _SO_SNDBUF, _PR_SET_PDEATHSIG = 0x10000000, 1, 7, 1
_MAP_SHARED_ANONYMOUS, _MAP_HUGETLB = 0x21, 0x40000
_F_SETLK, _F_SETLKW, _F_SETSIG, _F_OFD_SETLK, _F_OFD_SETLKW = 6, 7, 10, 37, 38
_F_SETLEASE, _F_NOTIFY, _F_SETPIPE_SZ = 1024, 1026, 1031

_IGNORED = 0
"""In place of an error: the call succeeds and does nothing, which libraries take more quietly."""
_LAST_KNOWN = 452
"""Calls newer than fchmodat2, and x32's, are answered as by a kernel that lacks them."""


class _When(NamedTuple):
    argument: int
    value: int
    mask: int = 0xFFFFFFFF
    equal: bool = True


class _Rule(NamedTuple):
    name: str
    numbers: tuple[int, int | None]
    """On each of `PROCESSORS`."""
    error: int = EPERM
    when: _When | None = None


def _fcntl(error: int, *commands: int) -> list[_Rule]:
    return [_Rule("fcntl", (72, 25), error, _When(1, command)) for command in commands]


_RULES = (
    # It stays on its core, and in the one process group that a freeze stops.
    _Rule("sched_setaffinity", (203, 122), _IGNORED),
    _Rule("setsid", (112, 157)),
    _Rule("setpgid", (109, 154)),
    # Its waits for the core are given back, so it may neither lengthen them nor hide their cause:
    # the kernel keeps no count of the time of children whose parent ignores SIGCHLD.
    _Rule("setpriority", (141, 140), _IGNORED),
    _Rule("sched_setscheduler", (144, 119), _IGNORED),
    _Rule("sched_setattr", (314, 274), _IGNORED),
    _Rule("rt_sigaction", (13, 134), _IGNORED, _When(0, _SIGCHLD)),
    # Nothing inside can send SIGCONT, now or later.
    _Rule("kill", (62, 129), when=_When(1, _SIGCONT)),
    _Rule("tkill", (200, 130), when=_When(1, _SIGCONT)),
    _Rule("tgkill", (234, 131), when=_When(2, _SIGCONT)),
    _Rule("rt_sigqueueinfo", (129, 138), when=_When(1, _SIGCONT)),
    _Rule("rt_tgsigqueueinfo", (297, 240), when=_When(2, _SIGCONT)),
    _Rule("pidfd_send_signal", (424, 424), when=_When(1, _SIGCONT)),
    _Rule("clone", (56, 220), when=_When(0, _SIGCONT, mask=0xFF)),
    _Rule("prctl", (157, 167), when=_When(0, _PR_SET_PDEATHSIG)),
    _Rule("timer_create", (222, 107)),
    *_fcntl(EPERM, _F_SETSIG),
    # No namespaces of its own. A filter cannot read clone3's flags; libc falls back to clone.
    _Rule("unshare", (272, 97)),
    _Rule("setns", (308, 268)),
    _Rule("clone", (56, 220), when=_When(0, _CLONE_NEWUSER, mask=_CLONE_NEWUSER)),
    _Rule("clone3", (435, 435), ENOSYS),
    # No memory that is counted against neither a process nor the scratch space.
    _Rule("memfd_create", (319, 279), ENOSYS),
    _Rule("memfd_secret", (447, 447), ENOSYS),
    _Rule("mmap", (9, 222), when=_When(3, _MAP_SHARED_ANONYMOUS, mask=_MAP_SHARED_ANONYMOUS)),
    _Rule("mmap", (9, 222), when=_When(3, _MAP_HUGETLB, mask=_MAP_HUGETLB)),
    _Rule("shmget", (29, 194)),
    _Rule("semget", (64, 190)),
    _Rule("msgget", (68, 186)),
    _Rule("mq_open", (240, 180)),
    _Rule("vmsplice", (278, 75)),
    _Rule("listen", (50, 201)),
    _Rule("setsockopt", (54, 208), _IGNORED, _When(2, _SO_SNDBUF)),
    *_fcntl(EPERM, _F_SETPIPE_SZ),
    # No messages through locks and watches on the read-only files that all sandboxes see.
    _Rule("flock", (73, 32), _IGNORED),
    *_fcntl(_IGNORED, _F_SETLK, _F_SETLKW, _F_OFD_SETLK, _F_OFD_SETLKW),
    *_fcntl(EPERM, _F_SETLEASE, _F_NOTIFY),
    _Rule("inotify_init", (253, None)),
    _Rule("inotify_init1", (294, 26)),
    _Rule("fanotify_init", (300, 262)),
    # No hold on bubblewrap's own first process.
    _Rule("ptrace", (101, 117)),
    _Rule("process_vm_readv", (310, 270)),
    _Rule("process_vm_writev", (311, 271)),
    _Rule("pidfd_getfd", (438, 438)),
    # Parts of the kernel that no namespace divides, or that have often been broken into.
    _Rule("socket", (41, 198), EAFNOSUPPORT, _When(0, _AF_UNIX, equal=False)),
    _Rule("socketpair", (53, 199), EAFNOSUPPORT, _When(0, _AF_UNIX, equal=False)),
    _Rule("add_key", (248, 217)),
    _Rule("request_key", (249, 218)),
    _Rule("keyctl", (250, 219)),
    _Rule("syslog", (103, 116)),
    _Rule("bpf", (321, 280)),
    _Rule("perf_event_open", (298, 241)),
    _Rule("userfaultfd", (323, 282)),
    _Rule("io_uring_setup", (425, 425), ENOSYS),
)

_LOAD, _AND, _IF_EQUAL, _IF_ABOVE, _RETURN = 0x20, 0x54, 0x15, 0x25, 0x06
_ALLOW, _FAIL, _KILL = 0x7FFF0000, 0x00050000, 0x80000000
_NUMBER_AT, _ARCH_AT, _ARGUMENTS_AT = 0, 4, 16


@cache
def seccomp_filter(processor: str) -> bytes:
    """The rules as a classic BPF program."""
    column = PROCESSORS.index(processor)
    steps = [
        _step(_LOAD, _ARCH_AT),
        _step(_IF_EQUAL, _AUDIT_ARCHES[column], skip_if_so=1),
        _step(_RETURN, _KILL),
        _step(_LOAD, _NUMBER_AT),
        _step(_IF_ABOVE, _LAST_KNOWN, skip_if_not=1),
        _step(_RETURN, _FAIL | ENOSYS),
    ]
    for rule in _RULES:
        if (number := rule.numbers[column]) is not None:
            body = [*_test(rule.when), _step(_RETURN, _FAIL | rule.error)]
            steps += [_step(_LOAD, _NUMBER_AT), _step(_IF_EQUAL, number, skip_if_not=len(body))]
            steps += body
    return b"".join([*steps, _step(_RETURN, _ALLOW)])


def _test(when: _When | None) -> list[bytes]:
    """Steps that skip the one after them unless the condition holds."""
    if when is None:
        return []
    return [
        _step(_LOAD, _ARGUMENTS_AT + 8 * when.argument),
        _step(_AND, when.mask),
        _step(_IF_EQUAL, when.value, skip_if_so=not when.equal, skip_if_not=when.equal),
    ]


def _step(code: int, value: int, skip_if_so: int = 0, skip_if_not: int = 0) -> bytes:
    return struct.pack("=HBBI", code, skip_if_so, skip_if_not, value)
