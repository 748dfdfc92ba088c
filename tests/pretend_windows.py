"""As much of Windows as a Unix can pretend. As `sitecustomize`, it reaches spawned processes too.

Everyone loses the Unix-only modules and `fork`, and Redis and Celery. The standard library needs
the rest of Unix here, so only our own code is told that this is Windows, and is given an `os` and
a `signal` with no Unix-only names.
"""

import builtins
import os
import signal
import sys
from asyncio import unix_events

_OURS = ("arena", "sample_bots")
_ABSENT = "fcntl pwd grp resource termios tty pty redis celery kombu"
_UNIX_OS = (
    "killpg setsid setpgid getpgid getpgrp getuid geteuid getgid chown fchown mkfifo nice uname "
    "wait4 sched_getaffinity register_at_fork O_NOFOLLOW O_NONBLOCK O_DIRECTORY O_CLOEXEC"
)
_UNIX_SIGNAL = (
    "SIGKILL SIGHUP SIGALRM SIGPIPE SIGQUIT SIGCHLD SIGSTOP SIGCONT SIGTSTP SIGUSR1 SIGUSR2 "
    "SIGWINCH alarm setitimer pause pthread_kill pthread_sigmask"
)


class _Disguised:
    def __init__(self, module, without="", **changed):
        self._module, self._without = module, without.split()
        vars(self).update(changed)

    def __setattr__(self, name, value):
        if name.startswith("_"):
            vars(self)[name] = value
        else:
            setattr(self._module, name, value)

    def __getattr__(self, name):
        if name in self._without:
            raise AttributeError(f"Windows has no {self._module.__name__}.{name}")
        return getattr(self._module, name)


_DISGUISES = {
    "sys": _Disguised(sys, platform="win32"),
    "os": _Disguised(os, _UNIX_OS, name="nt"),
    "signal": _Disguised(signal, _UNIX_SIGNAL),
}
_real_import = builtins.__import__


def _import(name, globals=None, *args, **options):
    if name in _DISGUISES and (globals or {}).get("__name__", "").partition(".")[0] in _OURS:
        return _DISGUISES[name]
    return _real_import(name, globals, *args, **options)


def _not_implemented(*_):
    raise NotImplementedError


if __name__ == "sitecustomize":
    import psutil  # noqa: F401  Its Linux half, unlike its Windows half, needs `resource`.

    builtins.__import__ = _import
    sys.modules.update(dict.fromkeys(_ABSENT.split()))
    del os.fork, os.forkpty, os.killpg
    unix_events._UnixSelectorEventLoop.add_signal_handler = _not_implemented
