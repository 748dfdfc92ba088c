import asyncio
import signal
from contextlib import suppress

import psutil

from tests.sandbox.rig import FINISHED, bots_among, processes
from tests.waiting import is_alive, until


def _bots(before):
    return bots_among(processes() - before)


def _cpu(bots):
    return [sum(each.cpu_times()[:2]) for each in bots]


async def test_a_frozen_tree_uses_no_cpu_until_it_is_thawed(rig):
    before = processes()
    sandbox = await rig.ready("""
        if os.fork() == 0:
            refused(os.setsid), refused(os.setpgid, 0, 0)
            if os.fork():
                os._exit(0)
            threading.Thread(target=spin, args=[60]).start()
            print("ready")
        else:
            os.wait()
            print("orphaned")
        spin(60)
    """)
    await until(lambda: "orphaned" in sandbox.output)
    first, orphan = bots = _bots(before)
    sandbox.freeze()
    await until(lambda: first.status() == orphan.status() == psutil.STATUS_STOPPED)
    used = _cpu(bots)
    await asyncio.sleep(0.15)
    assert _cpu(bots) == used
    sandbox.thaw()
    await until(lambda: all(now > then for now, then in zip(_cpu(bots), used, strict=True)))

    sandbox.freeze()
    await sandbox.aclose()
    assert not any(map(is_alive, bots))
    assert await sandbox.ended() == "was stopped"
    sandbox.thaw()


async def test_a_bot_cannot_arrange_its_own_thaw(own_rig):
    await own_rig.run("""
        import fcntl
        assert refused(os.kill, 0, signal.SIGCONT)
        assert refused(signal.pthread_kill, threading.get_ident(), signal.SIGCONT)
        handle = libc.syscall(434, os.getpid(), 0)  # pidfd_open, and then pidfd_send_signal
        assert [libc.syscall(424, handle, each, None, 0) for each in (0, signal.SIGCONT)] == [0, -1]
        assert refused(fcntl.fcntl, os.pipe()[0], fcntl.F_SETSIG, signal.SIGCONT)
        assert libc.sigqueue(os.getpid(), signal.SIGCONT, None) == -1
        assert libc.prctl(1, signal.SIGCONT) == -1
        timer = ctypes.byref(ctypes.c_void_p())
        assert ctypes.CDLL("librt.so.1").timer_create(time.CLOCK_MONOTONIC, None, timer) == -1
        assert not refused(os.kill, os.getpid(), signal.SIGCHLD)
    """)


async def test_a_bot_that_runs_through_short_freezes_is_killed(own_rig):
    before = processes()
    sandbox = await own_rig.ready("print('ready'), spin(30)")
    (bot,) = _bots(before)
    ended = asyncio.ensure_future(sandbox.ended())
    while not ended.done():
        sandbox.thaw()
        sandbox.freeze()
        with suppress(psutil.NoSuchProcess):
            bot.send_signal(signal.SIGCONT)  # As if it had found a way that we have not closed.
        await asyncio.sleep(0.02)
    assert ended.result() == "kept running off its turn"


async def test_a_busy_bot_is_not_blamed_for_many_freezes(own_rig):
    sandbox = await own_rig.ready("""
        print("ready")
        end = time.process_time() + 0.5
        while time.process_time() < end:
            pass
    """)
    ended = asyncio.ensure_future(sandbox.ended())
    while not ended.done():
        sandbox.freeze()
        await asyncio.sleep(0.001)
        sandbox.thaw()
        await asyncio.sleep(0.002)
    assert ended.result() == FINISHED
