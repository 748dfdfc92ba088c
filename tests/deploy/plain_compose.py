"""The services of a Compose file as plain processes, on loopback.

Only hosts, ports and mounts are changed, and each only as far as the service could reach it in a
container. So one that lacks a network or a secret fails here as well.
"""

import os
import re
import shutil
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from tests.deploy.tools import run, services_of
from tests.harness import Part, free_port

_PORTS = ("6379", "50051", "50052", "9461", "9462", "8080", "9090")
_PORT = re.compile(rf"\b({'|'.join(_PORTS)})\b")


class PlainCompose(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.services = folder, services_of(folder)
        self.ports = {port: str(free_port()) for port in _PORTS}

    def start(self, name):
        for replica in range(self.services[name].get("deploy", {}).get("replicas", 1)):
            part = Part(self._command(name), self.folder / f"{name}-{replica}.log", self._env(name))
            self.callback(_kill, part)

    def run(self, name, *arguments, check=True):
        """As `docker compose run` would."""
        command = [*self.services[name]["entrypoint"], *arguments]
        return run(*command, env=os.environ | self._env(name), check=check)

    def is_healthy(self, name):
        _, line = self.services[name]["healthcheck"]["test"]
        env = os.environ | self._env(name)
        return not run("sh", "-c", self.local(name, line), env=env, check=False).returncode

    def local(self, name, text):
        """A text as it must be for that service, outside its container."""
        service = self.services[name]
        for other, peer in self.services.items():
            host = "127.0.0.1" if service["networks"].keys() & peer["networks"] else "127.0.0.1:0"
            text = re.sub(rf"(?<![\w-]){other}(?=:\d)", host, text)
        text = _PORT.sub(lambda port: self.ports[port[0]], text).replace("0.0.0.0", "127.0.0.1")
        for target, source in self._mounts(service):
            text = re.sub(rf"(?<![^ =]){target}\b", str(source), text)
        return text

    def volume(self, name):
        if name == "cache":  # That of all tests, since a runtime is slow to build.
            return Path(os.environ["XDG_CACHE_HOME"])
        (path := self.folder / "volumes" / name).mkdir(parents=True, exist_ok=True)
        return path

    def _mounts(self, service):
        for secret in service.get("secrets", ()):
            yield secret["target"], self.folder / "tls" / f"{secret['source']}.pem"
        for mount in service.get("volumes", ()):
            source = mount["source"]
            yield mount["target"], source if mount["type"] == "bind" else self.volume(source)

    def _command(self, name):
        service = self.services[name]
        words = [*(service.get("entrypoint") or ()), *service["command"]]
        program, *arguments = (self.local(name, word) for word in words)
        return [shutil.which(program, path=self._env(name)["PATH"]), *arguments]

    def _env(self, name):
        path = os.pathsep.join([str(Path(sys.executable).parent), str(self.folder)])
        given = self.services[name].get("environment", {})
        return {
            "PATH": path + os.pathsep + os.environ["PATH"],
            "ARENA_DATA": str(self.folder / "no-data-folder"),
            **{variable: self.local(name, value) for variable, value in given.items()},
        }


def _kill(part):
    """With its children, as when a container stops."""
    children = []
    with suppress(psutil.NoSuchProcess):
        part.freeze()
        children = psutil.Process(part.process.pid).children(recursive=True)
    part.kill()
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.kill()
