"""An unpacked upload in sandboxes: building it once, and then starting it for each seat."""

import asyncio
import os
import secrets
import shutil
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import AsyncExitStack, aclosing, suppress
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from arena.errors import InvalidInput, Unavailable, quoted
from arena.files.uploads import layout
from arena.match.clock import TICK_SECONDS
from arena.programs import ProgramFailed
from arena.programs.lines import LineSession
from arena.programs.seat import Session
from arena.programs.stopwatch import Stopwatch
from arena.programs.toolchains import Toolchain, in_utf8, toolchain
from arena.sandbox.inside.order import BOT, BUILD, SCRATCH
from arena.sandbox.layers import open_to_all
from arena.sandbox.sandbox import CLEAN_EXIT, Sandbox
from arena.sandbox.slot import Launch, Slot
from arena.units import MIB

_BUILD_SCRATCH_BYTES = 512 * MIB
_BUILD_OPEN_FILES = 1024
_TICKS_A_READING = 10
_MOST_COMPILED = 100
"""Python files. Their names must fit into one message."""


class RunnableBot(NamedTuple):
    """An upload that is ready to run."""

    launch: Launch
    reads_lines: bool
    """If not, it speaks gRPC on a socket."""
    parameters: Mapping[str, str] = {}
    """Only in `arena check --sandbox`."""


@dataclass(frozen=True)
class SandboxLauncher:
    slot: Slot
    bot: RunnableBot

    @property
    def start_seconds(self) -> float:
        return self.slot.limits.start_seconds

    async def launch(
        self, name: str, changed: Callable[[], None], resources: AsyncExitStack
    ) -> tuple[Session, Sandbox]:
        slot, launch = self.slot, self.bot.launch
        if self.bot.reads_lines:
            flushes = launch.style != "command"
            lines = LineSession(changed, flushes=flushes, parameters=self.bot.parameters)
            sandbox = await slot.start(launch, hear=lines.hear, token=secrets.token_hex(16))
            assert sandbox.pipes
            lines.begin(sandbox.pipes.write, sandbox.pipes.close_input)
            return lines, await resources.enter_async_context(aclosing(sandbox))

        from arena.sandbox.socket_proxy import MeteredSession, listen  # Only it needs gRPC.

        session = MeteredSession(name, changed)
        try:
            socket, token = await listen(session, slot.folder, resources)
        except OSError as error:
            raise Unavailable(f"cannot make a socket in {slot.folder}: {error}") from None
        sandbox = await slot.start(launch, socket=socket, token=token)
        return session, await resources.enter_async_context(aclosing(sandbox))


def prepare_sample(slot: Slot, name: str) -> RunnableBot:
    """One of the sample bots, which every runtime holds."""
    try:
        (nothing := slot.folder / "no files").mkdir(exist_ok=True)
        open_to_all(nothing)
    except OSError as error:
        raise Unavailable(f"cannot write to {slot.folder}: {error.strerror}") from None
    return RunnableBot(Launch("bot", (name,), nothing), reads_lines=True)


async def prepare_upload(slot: Slot, files: Path, entry: str, language: str = "") -> RunnableBot:
    """Build it, if it is in a `language`, into a folder beside its `files`.

    An executable is taken to speak gRPC. Raises `ProgramFailed` if the source is at fault,
    `InvalidInput` if there is no such entry, and `Unavailable` if the failure is ours.
    """
    try:
        await asyncio.to_thread(_check_entry, files, entry)
        await asyncio.to_thread(open_to_all, files)
        if not language:
            bot, sources = await asyncio.to_thread(_without_build, slot, files, entry)
            if sources:  # Otherwise each seat would compile them anew.
                with suppress(ProgramFailed):
                    await _compile(slot, Launch("bytecode", sources, files), files)
            return bot
        if not (tools := await asyncio.to_thread(toolchain, language)):
            raise Unavailable(f"this runner has no toolchain for {language}")
        return RunnableBot(await _build(slot, files, entry, tools), reads_lines=True)
    except OSError as error:
        raise Unavailable(f"cannot make an upload ready to run: {error}") from None


def _check_entry(files: Path, entry: str) -> None:
    name = Path(entry)
    within = not name.is_absolute() and ".." not in name.parts
    found = os.path.isfile(files / name)  # noqa: PTH113 (pathlib's would raise for a long name)
    if not (within and found and (files / name).resolve().is_relative_to(files.resolve())):
        raise InvalidInput(f"there is no file {quoted(entry)} in the bot's folder")


def _without_build(slot: Slot, files: Path, entry: str) -> tuple[RunnableBot, tuple[str, ...]]:
    """An executable or a Python bot, and the Python files that are worth compiling to bytecode."""
    command = (f"{BOT}/{entry}",)
    if not entry.lower().endswith(".py"):
        (files / entry).chmod(0o755)  # A zip does not keep the mode.
        return RunnableBot(Launch("command", command, files), reads_lines=False), ()
    sources = layout.read_sources(files) | {entry: layout.read_source(files / entry)}
    style = layout.python_style(entry, sources)
    wanted = layout.imported_by(sources)
    if any("arena.local.learn" in source for source in sources.values()):
        wanted |= {"numpy", "arena.local.learn"}
    # The upload's own modules hide any of the same name in the runtime.
    own = {name.removesuffix(".py") for path in sources for name in path.split("/")}
    modules = tuple(sorted(wanted & slot.runtime.modules - own))
    folder = _working_folder(files, entry, sources)
    launch = Launch(style, command, files, folder, modules=modules)
    return RunnableBot(launch, style != "grpc bot"), tuple(sources)[:_MOST_COMPILED]


async def _build(slot: Slot, files: Path, entry: str, tools: Toolchain) -> Launch:
    limits, build = slot.limits, files.with_name("build")
    memory = (limits.build_memory_bytes, limits.memory_bytes)

    def plan() -> tuple[Launch, Launch]:
        sources = layout.read_sources(files, tools.language.suffixes)
        sources[entry] = layout.read_source(files / entry)
        in_utf8(files, sources)
        building, running = (
            tools.commands(entry, sources, PurePosixPath(BOT), PurePosixPath(place), memory)
            for place in (f"{SCRATCH}{BUILD}", BUILD)
        )
        folders = dict.fromkeys(str(each.parent) for each in tools.programs.values())
        path = {"PATH": ":".join([*folders, "/usr/bin", "/bin"])}
        folder = _working_folder(files, entry, sources)
        return (
            Launch("build", building.build, files, tools=tools.files_to_build(), environment=path),
            Launch("command", running.run, files, folder, build, tools.files_to_run()),
        )

    building, running = await asyncio.to_thread(plan)
    if not building.command:
        return replace(running, build=None)
    await _compile(slot, building, build)
    return running


async def _compile(slot: Slot, launch: Launch, build: Path) -> None:
    limits = replace(
        slot.limits,
        memory_bytes=slot.limits.build_memory_bytes,
        scratch_bytes=_BUILD_SCRATCH_BYTES,
        open_files=max(slot.limits.open_files, _BUILD_OPEN_FILES),
    )
    async with AsyncExitStack() as stack:
        sandbox = await stack.enter_async_context(aclosing(await slot.start(launch, limits=limits)))
        stack.callback(os.close, scratch := sandbox.hold_scratch())
        ending = await _wait_for_end(sandbox, limits.build_seconds)
        if ending != CLEAN_EXIT:
            cause = "" if ending.startswith("exited") else f", as the compiler {ending}"
            raise ProgramFailed(f"it did not compile{cause}", sandbox.output)
        await asyncio.to_thread(_copy_out, Path(f"/proc/self/fd/{scratch}{BUILD}"), build)


async def _wait_for_end(sandbox: Sandbox, seconds: int) -> str:
    """Returns how it ended. It is timed as a bot is, so that a busy machine fails no build."""
    stopwatch, ended = Stopwatch(sandbox.usage), asyncio.ensure_future(sandbox.ended())
    try:
        for ticks in count():
            if (await asyncio.wait([ended], timeout=TICK_SECONDS))[0]:
                break
            stopwatch.tick()
            if not ticks % _TICKS_A_READING and stopwatch.read() > seconds:
                return f"took more than {seconds} s"
        return ended.result()
    finally:
        ended.cancel()


def _copy_out(made: Path, to: Path) -> None:
    files = list(_plain_files(made))
    # A sparse file takes no room in the scratch space, but its copy would fill our disk.
    if sum(file.stat().st_size for file in files) > _BUILD_SCRATCH_BYTES:
        most = _BUILD_SCRATCH_BYTES // MIB
        raise ProgramFailed(f"it did not compile, as the compiler made more than {most} MiB")
    to.mkdir(exist_ok=True)
    for file in files:
        copy = to / file.relative_to(made)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
        copy.chmod(0o755 if file.stat().st_mode & stat.S_IXUSR else 0o644)
    open_to_all(to)


def _plain_files(path: Path) -> Iterator[Path]:
    """Links are not followed, since one could lead to a file of ours."""
    if path.is_symlink():
        return
    if path.is_dir():
        for each in path.iterdir():
            yield from _plain_files(each)
    elif path.is_file():
        yield path


def _working_folder(files: Path, entry: str, sources: layout.Sources) -> str:
    folder = layout.working_folder(files, entry, sources)
    return str(PurePosixPath(BOT, folder.relative_to(files)))
