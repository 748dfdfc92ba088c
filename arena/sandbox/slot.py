"""A core, and the fork servers that start sandboxes on it."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakKeyDictionary

from arena.sandbox.fork_server import ForkServer, ServerKind, failure_to_start, is_root
from arena.sandbox.inside.order import BOT, BUILD, SOCKET, Order, Style
from arena.sandbox.limits import SandboxLimits
from arena.sandbox.runtime import Runtime
from arena.sandbox.sandbox import Sandbox
from arena.units import MIB

_IDLE_SERVERS = 4
_STACK_BYTES = 8 * MIB


@dataclass(frozen=True)
class Launch:
    """What to run in a sandbox. Its folders lie in the slot's, and any uid can read their files."""

    style: Style
    command: tuple[str, ...]
    files: Path
    """What is seen at /bot."""
    folder: str = BOT
    """The working directory."""
    build: Path | None = None
    """What is seen at /build."""
    tools: tuple[Path, ...] = ()
    """What is shown of this machine, besides its libraries."""
    modules: tuple[str, ...] = ()
    """The runtime's packages that it imports, and so should find loaded."""
    environment: dict[str, str] = field(default_factory=dict)


class Slot:
    """A bot is charged for the memory of what is loaded, so there is a server for each kind."""

    def __init__(self, core: int, runtime: Runtime, limits: SandboxLimits, folder: Path) -> None:
        """`folder` holds bots' files and sockets. They are open to any uid, so keep it private."""
        self.core, self.runtime, self.limits, self.folder = core, runtime, limits, folder
        self.core_lock = asyncio.Lock()
        """Hold it while a bot thinks, so that only one is on the core at a time."""
        self._servers: dict[ServerKind, ForkServer] = {}
        """Least recently used first."""
        self._running: WeakKeyDictionary[Sandbox, ForkServer] = WeakKeyDictionary()
        self._starting = asyncio.Lock()

    async def start(
        self,
        launch: Launch,
        *,
        hear: Callable[[bytes], None] | None = None,
        socket: Path | None = None,
        token: str = "",
        limits: SandboxLimits | None = None,
    ) -> Sandbox:
        """Start a fresh sandbox, with lines to `hear` or a `socket`. Raises `Unavailable`."""
        limits = limits or self.limits
        places = {BOT: launch.files, BUILD: launch.build, SOCKET: socket}
        order = Order(
            launch.style,
            launch.command,
            launch.folder,
            {place: str(path.relative_to(self.folder)) for place, path in places.items() if path},
            launch.environment | {"ARENA_TOKEN": token},
            _rlimits(limits),
            limits.scratch_bytes,
        )
        try:
            if socket and is_root():
                socket.chmod(0o666)  # noqa: ASYNC240
            async with self._starting:
                server = await self._server((launch.tools, launch.modules))
                sandbox = await Sandbox.start(server, order, limits, hear)
        except OSError as error:
            raise failure_to_start(error) from None
        self._running[sandbox] = server
        return sandbox

    async def aclose(self) -> None:
        """End its fork servers, and with them any sandbox that is left."""
        while self._servers:
            self._servers.popitem()[1].close()

    async def _server(self, kind: ServerKind) -> ForkServer:
        server = self._servers.pop(kind, None)
        if not (server and server.is_running):
            if server:
                server.close()
            self._make_room()
            server = await ForkServer.start(self.runtime, self.folder, kind, self.core)
        self._servers[kind] = server
        return server

    def _make_room(self) -> None:
        busy = {server for sandbox, server in self._running.items() if not sandbox.is_gone}
        idle = [kind for kind, server in self._servers.items() if server not in busy]
        for kind in idle[:-_IDLE_SERVERS]:
            self._servers.pop(kind).close()


def _rlimits(limits: SandboxLimits) -> dict[str, int]:
    return {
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
