import asyncio
import resource
import subprocess
import sys
from contextlib import suppress

import grpc
import psutil
import pytest

from arena.errors import InvalidInput, Unavailable
from arena.sandbox import Launch, prepare_upload
from arena.sandbox.layers import open_to_all
from arena.v1 import play_pb2_grpc
from tests.needs import need
from tests.sandbox.rig import CORE, FINISHED, TOKEN, bots_among, descriptors, processes
from tests.waiting import eventually, is_alive, until

C_BOT = r"""
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int main(void) {
    struct sockaddr_un address = {AF_UNIX};
    strcpy(address.sun_path, getenv("ARENA_URL") + strlen("unix:"));
    int line = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connect(line, (struct sockaddr *)&address, sizeof address)) return 1;
    if (write(line, getenv("ARENA_TOKEN"), strlen(getenv("ARENA_TOKEN"))) < 0) return 2;
    return 7;
}
"""

RUNNER = """
import asyncio, sys
from pathlib import Path
from arena.sandbox import Launch, Runtime, SandboxLimits, Slot

async def main(cache, bot, core):
    slot = Slot(int(core), Runtime(Path(cache)), SandboxLimits(), Path(bot).parent)
    boxes = [await slot.start(Launch("bot", ("/bot/bot.py",), Path(bot))) for _ in range(2)]
    while not all(box.output for box in boxes):
        await asyncio.sleep(0.01)
    boxes[0].freeze()
    print("ready", flush=True)
    await asyncio.sleep(30)

asyncio.run(main(*sys.argv[1:]))
"""


async def test_an_sdk_bot_says_hello_with_its_token(rig):
    heard = asyncio.Queue()

    class Referee(play_pb2_grpc.PlayServiceServicer):
        async def Play(self, requests, context):
            heard.put_nowait(((await context.read()).hello, dict(context.invocation_metadata())))

    (rig.bot / "my bot.py").write_text(
        "import numpy\nfrom sample_bots.greedy import Greedy\nclass Mine(Greedy): version = 'v7'"
    )
    rig.address = rig.folder / "play"
    server = grpc.aio.server()
    play_pb2_grpc.add_PlayServiceServicer_to_server(Referee(), server)
    server.add_insecure_port(f"unix:{rig.address}")
    await server.start()
    rig.push_async_callback(server.stop, None)
    await rig.start(entry="my bot.py", style="grpc bot")
    hello, metadata = await asyncio.wait_for(heard.get(), 30)
    assert (hello.version, hello.tables) == ("v7", 1)
    assert metadata["authorization"] == f"Bearer {TOKEN}"


async def test_a_compiled_program_reaches_the_socket(rig):
    command = [need("cc"), "-x", "c", "-o", rig.bot / "bot", "-"]
    await asyncio.to_thread(subprocess.run, command, input=C_BOT, text=True, check=True)
    (rig.bot / "bot").chmod(0o600)
    assert await (await rig.start(entry="bot")).ended() == "exited with status 7"
    with rig.listener.accept()[0] as line:
        assert line.recv(100) == TOKEN.encode()


@pytest.mark.parametrize(
    ("entry", "content", "reason", "words"),
    [
        ("bot.py", "\n1 / 0", "exited with status 1", "division by zero (/bot/bot.py, line 2)"),
        ("bot.py", "import os; os.abort()", "was killed by SIGABRT", ""),
        ("bot", "no program", "exited with status 1", "cannot start /bot/bot: Exec format error"),
        ("bot", "#!/bin/absent", "exited with status 1", "interpreter that it names is not here"),
    ],
)
async def test_a_bots_own_failure_is_explained(own_rig, entry, content, reason, words):
    (own_rig.bot / entry).write_text(content)
    sandbox = await own_rig.start(entry=entry)
    assert await sandbox.ended() == reason
    assert words in sandbox.output


@pytest.mark.parametrize("entry", ["absent.py", "../secret", "link", "", "a\0", "long" * 100])
async def test_an_entry_must_be_a_file_in_the_bots_folder(own_rig, entry):
    (own_rig.folder / "secret").touch()
    (own_rig.bot / "link").symlink_to("../secret")
    with pytest.raises(InvalidInput, match="in the bot's folder"):
        await prepare_upload(own_rig.slot, own_rig.bot, entry)


async def test_nothing_is_left_when_the_first_process_exits(rig):
    before, held = await rig.warm(), descriptors()
    sandbox = await rig.ready("""
        os.fork() and print("ready")
        time.sleep(30)
    """)
    started = processes() - before
    (bots := bots_among(started))[0].terminate()
    assert await sandbox.ended() == "was killed by SIGTERM"
    assert not any(map(is_alive, bots))
    await until(lambda: not any(map(is_alive, started)))
    await until(lambda: descriptors() <= held)


async def test_nothing_survives_the_runners_kill_frozen_or_not(own_rig):
    rig = own_rig
    rig.write("os.fork() and print('ready'), time.sleep(60)")
    arguments = map(str, (rig.runtime.cache, rig.bot, CORE))
    open_to_all(rig.bot)
    runner = await asyncio.create_subprocess_exec(
        sys.executable, "-c", RUNNER, *arguments, stdout=subprocess.PIPE
    )
    try:
        assert await runner.stdout.readline() == b"ready\n"
        started = processes(runner.pid)
        assert len(bots_among(started)) == 4
    finally:
        runner.kill()
        await runner.wait()
    await until(lambda: not any(map(is_alive, started)))


async def test_a_failure_to_set_up_is_ours(rig):
    rig.address.unlink()
    with pytest.raises(Unavailable, match=r"cannot start a sandbox: .*No such file"):
        await rig.start("pass")


async def test_running_out_of_descriptors_at_any_step_is_ours_and_leaves_nothing(own_rig):
    own_rig.write("pass")
    open_to_all(own_rig.bot)
    before, held = processes(), descriptors()
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for most in range(3, soft):
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
        try:
            await own_rig.start()
            break
        except Unavailable:
            pass
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
        await own_rig.slot.aclose()
        await until(lambda: descriptors() <= held)
    assert most > 10
    await own_rig.aclose()
    await until(lambda: processes() <= before)


@pytest.mark.parametrize("begun", [1, 2], ids=["at once", "once bubblewrap has forked"])
async def test_a_start_that_is_cancelled_leaves_nothing(own_rig, begun):
    before, held = processes(), descriptors()
    starting = asyncio.create_task(own_rig.start("time.sleep(30)"))
    while not processes() - before:  # noqa: ASYNC110
        await asyncio.sleep(0)
    eventually(lambda: len(processes() - before) >= begun, "bubblewrap")
    started = processes() - before
    starting.cancel()
    with pytest.raises(asyncio.CancelledError):
        await starting
    await until(lambda: not any(map(is_alive, started)))
    await until(lambda: descriptors() <= held)


async def test_a_sandbox_killed_from_outside_is_not_the_bots_failure(own_rig):
    before = processes()
    sandbox = await own_rig.start("time.sleep(30)")
    started = set(psutil.Process().children()) - before
    for each in [each for each in started if each.name() == "bwrap"]:
        each.kill()
    with pytest.raises(Unavailable, match="killed from outside"):
        await sandbox.ended()


async def test_a_fork_server_that_has_died_is_started_again(own_rig):
    before = processes()
    for process in (servers := await own_rig.warm() - before):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    await until(lambda: not any(map(is_alive, servers)))
    assert await own_rig.run("print('here')") == "here\n"


@pytest.mark.long
async def test_a_slot_keeps_few_idle_fork_servers_and_all_that_are_in_use(own_rig):
    rig, before = own_rig, processes()
    busy = await rig.ready("print('ready'), time.sleep(60)")
    (rig.bot / "nothing.py").touch(0o644)
    for module in ("abc", "ast", "bz2", "csv", "dis", "glob", "gzip"):
        launch = Launch("script", ("/bot/nothing.py",), rig.bot, modules=(module,))
        assert await (await rig.slot.start(launch)).ended() == FINISHED
    assert not busy.is_gone
    assert len(set(psutil.Process().children()) - before) == 6
