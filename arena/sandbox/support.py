"""Whether this machine can have sandboxes, and the fix if it cannot."""

import asyncio
import os
import platform
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import aclosing, suppress
from pathlib import Path

from arena.errors import ArenaError, Unavailable, one_line
from arena.sandbox.fork_server import NO_BUBBLEWRAP, last_line
from arena.sandbox.inside.order import BOT
from arena.sandbox.layers import open_to_all
from arena.sandbox.limits import SandboxLimits
from arena.sandbox.runtime import Runtime
from arena.sandbox.sandbox import CLEAN_EXIT
from arena.sandbox.slot import Launch, Slot
from arena.sandbox.syscalls import PROCESSORS

_PROBE_SECONDS = 60
_PROBE = """\
import os, socket, threading
import numpy
threading.Thread().start()
socket.socket(socket.AF_UNIX).connect(os.environ["ARENA_URL"].removeprefix("unix:"))
os._exit(0)
"""
_DENIED = re.compile(r"namespace|not permitted|permission denied|uid map", re.IGNORECASE)
_CONTAINER_OPTIONS = (
    "`--security-opt seccomp=unconfined --security-opt apparmor=unconfined "
    "--security-opt systempaths=unconfined`"
)
_STOCK_PROFILE = "etc/apparmor.d/bwrap-userns-restrict"


async def probe(runtime: Runtime, limits: SandboxLimits) -> str:
    """Build the runtime and try a sandbox. Returns "", or one line on why not and what to do."""
    try:
        if missing := await asyncio.to_thread(_missing_requirement):
            return missing
        await asyncio.to_thread(runtime.mounts)
    except (ArenaError, OSError) as error:
        return str(error)
    try:
        return await _run_probe(runtime, limits)
    except (Unavailable, OSError) as error:
        return diagnose(str(error))


def diagnose(failure: str, root: Path = Path("/")) -> str:
    """Put the cause and its fix before a refusal by the kernel, going by the files under `root`."""

    def setting(name: str) -> str:
        with suppress(OSError):
            return (root / "proc/sys" / name.replace(".", "/")).read_text().strip()
        return ""

    if not _DENIED.search(failure):
        return failure
    switches = {"user.max_user_namespaces": 15000, "kernel.unprivileged_userns_clone": 1}
    apparmor = "kernel.apparmor_restrict_unprivileged_userns"
    contained = (root / ".dockerenv").exists() or (root / "run/.containerenv").exists()
    if off := [f"{name}={value}" for name, value in switches.items() if setting(name) == "0"]:
        fix = f"user namespaces are switched off: run `sudo sysctl -w {' '.join(off)}`"
    elif contained and setting(apparmor) == "1":
        # No option of the container's lifts this, and no profile names a program inside it.
        fix = (
            "the host's AppArmor keeps user namespaces from containers: on the host, run "
            f"`sudo sysctl -w {apparmor}=0`. The container needs {_CONTAINER_OPTIONS} too"
        )
    elif contained:
        fix = (
            f"this container may not make sandboxes: start it with {_CONTAINER_OPTIONS}, or start "
            "a runner outside it"
        )
    elif (root / _STOCK_PROFILE).exists():
        fix = (
            "AppArmor's own profile for bubblewrap keeps it from making one sandbox within "
            f"another: put one that allows `userns` in place of /{_STOCK_PROFILE}"
        )
    elif setting(apparmor) == "1":
        fix = (
            "AppArmor keeps user namespaces from bubblewrap: give it a profile that allows "
            f"`userns`, or run `sudo sysctl -w {apparmor}=0`"
        )
    else:
        return failure
    return f"{fix} ({failure})"


def _missing_requirement() -> str:
    if sys.platform != "linux":
        return "sandboxes need Linux: start a runner on a Linux host or in a Linux virtual machine"
    if (processor := platform.machine()) not in PROCESSORS:
        return f"sandboxes need {' or '.join(PROCESSORS)}, not {processor}: use another host"
    # Before that, all of a user's sandboxes would share one allowance of processes.
    if _version(kernel := platform.release()) < (5, 14):
        return f"sandboxes need Linux 5.14 or later, not {kernel}: upgrade the kernel"
    if not (bubblewrap := shutil.which("bwrap")):
        return NO_BUBBLEWRAP
    said = subprocess.run([bubblewrap, "--version"], capture_output=True, text=True).stdout
    if _version(said) < (0, 8):
        return f"{one_line(said) or bubblewrap} is too old: install bubblewrap 0.8 or later"
    return ""


def _version(text: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", text)[:2]))


async def _run_probe(runtime: Runtime, limits: SandboxLimits) -> str:
    with tempfile.TemporaryDirectory() as private, socket.socket(socket.AF_UNIX) as listener:
        folder, address = Path(private) / "bot", Path(private) / "socket"
        folder.mkdir()
        (folder / "probe.py").write_text(_PROBE)
        open_to_all(folder)
        listener.bind(str(address))
        listener.listen()
        launch = Launch("script", (f"{BOT}/probe.py",), folder)
        slot = Slot(min(os.sched_getaffinity(0)), runtime, limits, Path(private))
        async with aclosing(slot), aclosing(await slot.start(launch, socket=address)) as box:
            try:
                reason = await asyncio.wait_for(box.ended(), _PROBE_SECONDS)
            except TimeoutError:
                reason = f"took more than {_PROBE_SECONDS} s"
    if reason == CLEAN_EXIT:
        return ""
    last_words = one_line(last_line(box.output)) or "it printed nothing"
    return f"a trial bot {reason} in its sandbox ({last_words}): check the ARENA_SANDBOX_* limits"
