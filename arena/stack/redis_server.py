"""Finding or installing a Redis server, and the command that runs it for one user alone."""

import asyncio
import hashlib
import os
import re
import shutil
import stat
import subprocess
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from arena.errors import Refused, Unavailable
from arena.settings import cache_folder
from arena.store.health import OLDEST_VERSION

_MISSING = f"found no redis-server or valkey-server {OLDEST_VERSION} or later on PATH"
_ADVICE = (
    "install one (`apt install redis-server`, `dnf install valkey`, `brew install valkey`), "
    "or set ARENA_REDIS_URL to one that is running"
)
# macOS allows a socket's path 103 bytes, and Linux 107. Redis's clients disagree on how other
# characters than these are quoted in a URL.
_SOCKET_PATH = re.compile(r"[A-Za-z0-9/._-]{1,103}")


def find_server(install: bool = True, say: Callable[[str], None] = lambda _: None) -> Path:
    """A server from PATH, else the one in the user's cache, which is installed if need be."""
    for name in ("redis-server", "valkey-server"):
        for folder in os.get_exec_path():
            if (found := shutil.which(name, path=folder)) and _is_recent(Path(found)):
                return Path(found).absolute()

    cache = cache_folder()
    prefix = cache / "valkey"
    server, complete = prefix / "bin" / "valkey-server", prefix / "complete"
    if complete.exists() and _is_recent(server):
        return server
    if not install:
        raise Unavailable(f"{_MISSING}, and may not install one: {_ADVICE}")

    say(f"Installing conda-forge's valkey-server into {prefix}: {_MISSING}.")
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "valkey.lock"):
            if not (complete.exists() and _is_recent(server)):
                shutil.rmtree(prefix, ignore_errors=True)
                with TemporaryDirectory(dir=cache) as downloads:
                    asyncio.run(_install(prefix, Path(downloads)))
                complete.touch()
    except Exception as error:  # rattler's errors share no base class
        cause = str(error).partition("\n")[0]
        raise Unavailable(f"could not install valkey-server ({cause}): {_ADVICE}") from error
    if not _is_recent(server):
        raise Unavailable(f"{server} does not run on this machine: {_ADVICE}")
    return server


def own_redis(folder: Path, server: Path | None = None) -> tuple[list[str], str]:
    """The command for a Redis that keeps its data in `folder`, and the URL at which it answers.

    It has no TCP port, and a write is on the disk before it is acknowledged.
    """
    folder = folder.absolute()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    settings = {
        "dir": str(folder),
        "port": "0",
        "unixsocket": str(_socket_for(folder)),
        "unixsocketperm": "600",
        "appendonly": "yes",
        "appendfsync": "always",
        "save": "",
        "maxmemory-policy": "noeviction",
    }
    flags = [word for name, value in settings.items() for word in (f"--{name}", value)]
    return [str(server or find_server()), *flags], url_of(folder)


def url_of(folder: Path) -> str:
    """Where the Redis that keeps its data in `folder` answers."""
    return f"unix://{_socket_for(folder.absolute())}"


def _is_recent(server: Path) -> bool:
    try:
        banner = subprocess.run([server, "--version"], capture_output=True, timeout=30).stdout
    except (OSError, subprocess.TimeoutExpired):
        return False
    version = re.search(rb"\bv=(\d+)\.", banner)
    return version is not None and int(version[1]) >= OLDEST_VERSION


async def _install(prefix: Path, downloads: Path) -> None:
    import rattler

    packages = await rattler.solve(
        ["conda-forge"],
        [f"valkey-server >={OLDEST_VERSION}"],
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(packages, prefix, cache_dir=downloads / "packages", show_progress=False)


def _socket_for(folder: Path) -> Path:
    beside_the_data = folder / "redis.sock"
    if _SOCKET_PATH.fullmatch(str(beside_the_data)):
        return beside_the_data
    # Not TMPDIR, whose own path may be too long.
    private = Path(f"/tmp/pinochle-arena-{os.getuid()}")
    private.mkdir(mode=0o700, exist_ok=True)
    found = private.lstat()
    if found.st_uid != os.getuid() or found.st_mode & 0o077 or not stat.S_ISDIR(found.st_mode):
        raise Refused(f"{private} is not a folder of yours alone, so Redis cannot listen there")
    return private / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]}.sock"
