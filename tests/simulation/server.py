"""A real Redis, as a simulated process reaches it: in virtual time, over a link that can fail."""

import asyncio
from importlib import resources

from redis import exceptions

from arena.store.database import TIMEOUT_SECONDS
from arena.store.scripts import script_named

EPOCH = 1_800_000_000
_SCRIPTS = {
    name: script_named(name)
    for file in (resources.files("arena.store") / "lua").iterdir()
    if (name := file.name.removesuffix(".lua")) != "prelude"
}
_REFUSALS = {
    "full": ("maxmemory", 1),
    # Redis then refuses every write, as a replica would, and needs no second server for it.
    "read-only": ("min-replicas-to-write", 1),
}


class Server:
    def __init__(self, world, client, edits=()):
        """Each of the `edits` plants a fault: (script, old text, new text)."""
        self._world = world
        self.client = client
        self.state = "up"
        self.flaky = 0.0
        """The chance that a round trip goes wrong."""
        self.changed = asyncio.Event()
        for setting, _ in _REFUSALS.values():
            client.config_set(setting, 0)
        client.flushall()
        self._scripts = {}
        for name, script in _SCRIPTS.items():
            source = script.source
            for _, old, new in (edit for edit in edits if edit[0] == name):
                assert old in source, f"{name}.lua no longer holds {old!r}"
                source = source.replace(old, new)
            self._scripts[script.sha] = name, client.script_load(source)

    def become(self, state):
        """One of up, down, frozen, full and read-only."""
        self.state = state
        for refusal, (setting, value) in _REFUSALS.items():
            self.client.config_set(setting, value if state == refusal else 0)

    def apply(self, command, options, *, again=False):
        """Run a command now, and have the promises checked. An error is returned, not raised."""
        name, arguments = command[0], command[1:]
        if name == "EVALSHA":
            (name, sha), arguments = self._scripts[command[1]], command[3:-1]
            command = ("EVALSHA", sha, 0, *arguments, EPOCH + self._world.loop.time())
        try:
            reply = self.client.execute_command(*command, **options)
        except exceptions.ResponseError as error:
            if self.state not in _REFUSALS:
                self._world.loop.fail(AssertionError(f"{name} failed: {error}"))
            return error
        try:
            self._world.promises.after(name, arguments, reply, again=again)
        except AssertionError as broken:
            self._world.loop.fail(broken)
        if name in ("place", "LPUSH"):
            self.changed.set()
            self.changed.clear()
        return reply

    def apply_late(self, commands):
        if self.state in ("down", "frozen"):
            self._world.loop.outside(0.1, self.apply_late, commands)
        else:
            for command, options in commands:
                self.apply(command, options)


class Link:
    """Stands where `redis.asyncio.Redis` does, under the real `Database`."""

    def __init__(self, world):
        self._world = world
        self._server = world.server
        self.cut = False
        self.trap = None
        """A count of round trips, and what befalls the process just before the last one's reply."""
        self.ambush = None
        """The names of some scripts, and what befalls the process just before it sends one."""

    async def execute_command(self, *command, **options):
        if command[:2] == ("XREAD", "BLOCK"):
            return await self.block(command[2] / 1000, "XREAD", *command[3:])
        [reply] = await self.round_trip([(command, options)])
        if isinstance(reply, Exception):
            raise reply
        return reply

    async def block(self, seconds, *command):
        """Poll with the command whenever its answer may have changed."""
        woken = asyncio.ensure_future(self._server.changed.wait())
        try:
            if reply := await self.execute_command(*command):
                return reply
            done, _ = await asyncio.wait([woken], timeout=seconds)
            return await self.execute_command(*command) if done else None
        finally:
            woken.cancel()

    def pipeline(self, transaction):
        """Nothing comes between the commands of a round trip, so any is a transaction."""
        return _Pipeline(self)

    async def round_trip(self, commands):
        server, random = self._server, self._world.random
        if self.ambush:
            names, spring = self.ambush
            if any(_SCRIPTS[name].sha in command for name in names for command, _ in commands):
                self.ambush = None
                spring()
        await asyncio.sleep(random.uniform(0.0002, 0.003))
        if server.state == "down":
            raise exceptions.ConnectionError("Redis is down")
        mishap = random.random() < server.flaky and random.choice(["lost", "twice", "late"])
        if self.cut or server.state == "frozen" or mishap == "late":
            if not self.cut or random.random() < 0.2:
                delay = 0 if server.state == "frozen" else random.uniform(0, 20)
                self._world.loop.outside(delay, server.apply_late, commands)
            await asyncio.sleep(TIMEOUT_SECONDS)
            raise exceptions.TimeoutError("no reply came")
        # The client does this of its own accord, whenever a connection breaks.
        twice = mishap == "twice" or random.random() < 0.05
        replies = []
        for command, options in commands:
            reply = server.apply(command, options)
            replies.append(
                server.apply(command, options, again=True)
                if twice and command[0] != "RPOP"
                else reply
            )
        if self.trap:
            left, spring = self.trap
            self.trap = (left - 1, spring) if left else None
            if not left:
                spring()
                await asyncio.sleep(0)
        if mishap == "lost":
            raise exceptions.ConnectionError("the reply was lost")
        return replies


class _Pipeline:
    def __init__(self, link):
        self._link = link
        self._commands = []

    def execute_command(self, *command, **options):
        self._commands.append((command, options))

    async def execute(self, raise_on_error=True):
        replies = await self._link.round_trip(self._commands)
        for reply in replies:
            if raise_on_error and isinstance(reply, Exception):
                raise reply
        return replies
