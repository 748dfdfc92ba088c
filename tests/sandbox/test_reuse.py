"""A fork server lasts from game to game. Nothing that a bot does may last with it."""

import json

import pytest

from arena.sandbox import Launch
from tests.sandbox.rig import FINISHED, processes

LOOK = """
import json, resource, sample_bots.bidding
print(json.dumps({
    "module": getattr(sample_bots.bidding, "hand", None),
    "variable": os.environ.get("HAND"),
    "files": os.listdir("/tmp"),
    "scratch": [os.stat("/tmp").st_mode, os.listxattr("/tmp")],
    "socket": refused(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM).connect, "\\0hand"),
    "pids": [os.getpid(), open("/proc/sys/kernel/ns_last_pid").read()],
    "processes": [name for name in os.listdir("/proc") if name.isdigit()],
    "init's children": open("/proc/1/stat").read().split()[10:17:6],
    "limits": open("/proc/self/limits").read() + open("/proc/1/limits").read(),
    "umask": os.umask(0),
    "inode": os.fstat(os.open("/tmp/new", os.O_CREAT)).st_ino,
}))
"""
LEAVE_WORD = """
import resource, sample_bots.bidding
sample_bots.bidding.hand = os.environ["HAND"] = "AS"
for number in range(20):
    open(f"/tmp/{number}", "w").close()
    if not os.fork():
        os.fork() or spin(0.005)
        os._exit(0)
refused(os.chmod, "/tmp", 0o777), refused(os.setxattr, "/tmp", "user.hand", b"AS")
(left := socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)).bind("\\0hand")
ends = socket.socketpair()
socket.send_fds(ends[0], [b"."], [left.fileno(), ends[1].fileno()])  # In flight, it outlives us.
resource.setrlimit(resource.RLIMIT_NOFILE, (99, 99))
refused(resource.prlimit, 1, resource.RLIMIT_NOFILE, (99, 99))
os.umask(0o123)
os.fork() or time.sleep(60)
time.sleep(0.1)
"""


async def test_a_later_game_finds_no_trace_of_an_earlier_one(rig):
    servers = await rig.warm()
    first = json.loads(await rig.run(LOOK))
    await rig.run(LEAVE_WORD)
    assert json.loads(await rig.run(LOOK)) == first
    assert servers <= processes()


async def test_a_bot_sees_no_other_upload_that_its_fork_server_holds(rig):
    (other := rig.folder / "other").mkdir(mode=0o755)
    (other / "rival.py").write_text("secret")
    await rig.run("""
        assert os.listdir("/bot") == ["bot.py"] and not os.listdir("/build")
        for path in ("/bot/../other", "/other", "/proc/1/root/bot/other", "/proc/1/cwd/other"):
            assert refused(os.listdir, path), path
        assert refused(os.listdir, "/proc/1/fd")
    """)


async def test_no_signal_from_a_bot_reaches_its_init_or_the_fork_server(rig):
    servers = await rig.warm()
    await rig.run("""
        for number in set(range(1, signal.NSIG)) - {signal.SIGCONT}:
            os.kill(1, number), refused(os.kill, -1, number)
        time.sleep(0.05)
    """)
    assert await rig.run("print('next')") == "next\n"
    assert servers <= processes()


async def test_each_seat_draws_numbers_of_its_own(own_rig):
    own_rig.write("""
        import random
        assert "numpy.random" in sys.modules
        print(random.random(), sys.modules["numpy.random"].random())
    """)
    (own_rig.bot / "bot.py").chmod(0o644), own_rig.bot.chmod(0o755)
    launch, drawn = Launch("bot", ("/bot/bot.py",), own_rig.bot, modules=("numpy.random",)), []
    for _ in range(2):
        sandbox = await own_rig.slot.start(launch)
        assert await sandbox.ended() == FINISHED, sandbox.output
        drawn += sandbox.output.split()
    assert len(set(drawn)) == 4


@pytest.mark.long
async def test_a_package_is_loaded_beforehand_only_for_a_bot_that_imports_it(bench):
    loaded = "print('numpy' in sys.modules)\n{}\nos._exit(0)"
    for code, expected in (("import numpy as np", "True\n"), ("", "False\n")):
        game = await bench.game(loaded.format(code))
        await game.turn()
        assert game.seat.output == expected


async def test_a_bot_can_use_a_pool_of_processes(bench):
    """From Python 3.14 on, that would start a fork server of its own by default."""
    game = await bench.game("""
        import multiprocessing
        def double(number):
            return 2 * number
        with multiprocessing.Pool(2) as pool:
            print(pool.map(double, [1, 2]))
        os._exit(0)
    """)
    await game.turn()
    assert game.seat.output == "[2, 4]\n"
