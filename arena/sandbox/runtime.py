"""What every sandbox holds."""

import pkgutil
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Self

from arena.environment import variable
from arena.errors import Unavailable
from arena.sandbox import layers
from arena.settings import DataFolder, cache_folder

_SYSTEM = tuple(map(Path, ("/usr/lib", "/usr/lib64", "/lib", "/lib64", "/etc/ld.so.cache")))
_INSTALLATION = Path(__file__).parents[2]


@dataclass(frozen=True)
class RuntimeInfo:
    """What an author needs to know, to build a bot that will run."""

    python: str
    processor: str
    libc: str
    packages: dict[str, str]
    """The version of each, by name."""


@dataclass(frozen=True)
class Runtime:
    """Making one costs nothing. Its files are built on first use, which `probe` is."""

    cache: Path
    """Where they are kept. Runners of one user may share it."""
    requirements: Path | None = None
    """The operator's extra packages."""
    hidden: tuple[Path, ...] = ()
    """Secrets that might lie among the system's libraries. The data folder need not be named."""
    system: tuple[Path, ...] = _SYSTEM
    """What is shown of this machine, read-only and in the same place."""

    @classmethod
    def from_environment(cls) -> Self:
        """In the user's cache, with the packages that `ARENA_REQUIREMENTS` names."""
        requirements = variable("ARENA_REQUIREMENTS")
        return cls(cache_folder() / "runtime", Path(requirements) if requirements else None)

    def describe(self) -> RuntimeInfo:
        found = {name: metadata.version(name) for name in (layers.DISTRIBUTION, *layers.PACKAGES)}
        if extras := self._layers.get(layers.EXTRAS):
            found |= {
                each.name: each.version for each in metadata.distributions(path=[str(extras)])
            }
        return RuntimeInfo(
            python=platform.python_version(),
            processor=platform.machine(),
            libc=" ".join(platform.libc_ver()).strip(),
            packages={name: found[name] for name in sorted(found, key=str.casefold)},
        )

    @cached_property
    def modules(self) -> frozenset[str]:
        """Those that a bot may import and that are worth loading before it starts."""
        extras = self._layers.get(layers.EXTRAS)
        found = pkgutil.iter_modules([str(extras)]) if extras else ()
        # gRPC's threads would not survive a fork.
        return frozenset({"numpy", "arena.local.learn", *(each.name for each in found)} - {"grpc"})

    def mounts(self, tools: Sequence[Path] = ()) -> list[str | Path]:
        """Bubblewrap's options for all of it. The first call may take as long as pip does."""
        options: list[str | Path] = []
        shown = dict.fromkeys(filter(Path.exists, (*self.system, *tools)))
        for path in (each for each in shown if shown.keys().isdisjoint(each.parents)):
            real = path.resolve()
            if real != path and any(real.is_relative_to(each) for each in shown):
                options += [*folders_above(path), "--symlink", real, path]
            else:
                options += [*folders_above(path), "--ro-bind", real, path, *self._masks(real, path)]
        for place, folder in self._layers.items():
            options += ["--ro-bind", folder, place]
        return options

    def _masks(self, tree: Path, place: Path) -> list[str | Path]:
        options: list[str | Path] = []
        secrets = {each for each in self._secrets if tree in each.parents and each.exists()}
        for secret in secrets:
            if secrets.isdisjoint(secret.parents):
                inside = place / secret.relative_to(tree)
                if secret.is_dir():
                    options += ["--tmpfs", inside, "--remount-ro", inside]
                else:
                    options += ["--ro-bind", "/dev/null", inside]
        return options

    @cached_property
    def _secrets(self) -> list[Path]:
        paths = (*self.hidden, self.cache, DataFolder.find().path, _INSTALLATION)
        return [path.resolve() for path in paths]

    @cached_property
    def _layers(self) -> dict[Path, Path]:
        cache = self.cache.absolute()
        try:
            built = {
                layers.ROOT: layers.python_layer(cache, self._secrets),
                layers.SDK: layers.sdk_layer(cache),
            }
            if self.requirements:
                built[layers.EXTRAS] = layers.extras_layer(cache, self.requirements)
        except metadata.PackageNotFoundError as error:
            raise Unavailable(f"sandboxes need {error.name}: install it with pip") from None
        except OSError as error:
            raise Unavailable(f"cannot build the sandboxes' runtime in {cache}: {error}") from None
        return built


def folders_above(place: Path) -> list[str | Path]:
    """Options that make the way to a mount, which bubblewrap would otherwise keep from others."""
    return [word for folder in reversed(place.parents[:-1]) for word in ("--dir", folder)]
