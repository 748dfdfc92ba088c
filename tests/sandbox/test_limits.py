"""Every bot here is bounded, so that a limit that fails cannot hurt the machine."""

import pytest

from arena.errors import InvalidInput
from arena.sandbox import SandboxLimits
from arena.units import MIB


async def test_memory_is_counted_over_all_processes(rig):
    sandbox = await rig.start(
        """
        os.fork(), os.fork()
        held = b"x" * (20 << 20)
        time.sleep(60)
        """,
        memory_bytes=80 * MIB,
    )
    assert await sandbox.ended() == "used more than 80 MiB of memory"


async def test_memory_is_counted_after_the_first_thread_has_ended(own_rig):
    sandbox = await own_rig.start(
        """
        def hoard():
            while "zombie" not in open("/proc/self/status").read():
                time.sleep(0.01)
            held = b"x" * (80 << 20)
            time.sleep(60)
            os._exit(0)
        threading.Thread(target=hoard).start()
        libc.pthread_exit(None)
        """,
        memory_bytes=64 * MIB,
    )
    assert await sandbox.ended() == "used more than 64 MiB of memory"


async def test_there_is_no_memory_that_nothing_counts(own_rig):
    await own_rig.run("""
        import mmap
        assert libc.memfd_create(b"hoard", 0) == -1
        assert refused(mmap.mmap, -1, 4096)
        assert refused(mmap.mmap, os.open("/dev/zero", os.O_RDWR), 4096)
        assert open("/dev/zero", "rb").read(2) == b"\\0\\0"
        assert libc.shmget(0, 4096, 0o1600) == libc.msgget(0, 0o1600) == -1
        assert refused(mmap.mmap, -1, 4 << 30, mmap.MAP_PRIVATE) == "ENOMEM"
    """)


async def test_each_sandbox_has_its_own_allowance_of_processes(rig):
    rig.write("""
        def fork():
            if os.fork() == 0:
                time.sleep(30)
                os._exit(0)
        made = sum(not refused(fork) for _ in range(20))
        try:
            threading.Thread().start()
        except RuntimeError:
            os.write(1, b"%d ready" % made)
        time.sleep(30)
    """)
    first, second = await rig.ready(processes=8), await rig.ready(processes=8)
    assert first.output == second.output
    assert first.output in ("6 ready", "7 ready")  # Bubblewrap's own counts unless it is root's.


async def test_scratch_space_and_open_files_run_out(rig):
    await rig.run(
        """
        def fill(path):
            with open(path, "wb") as file:
                file.write(bytes(600_000))
        assert not refused(fill, "/tmp/first")
        assert refused(fill, "/dev/shm/second") == "ENOSPC"
        assert refused(lambda: [os.dup(0) for _ in range(40)]) == "EMFILE"
        """,
        scratch_bytes=MIB,
        open_files=32,
    )


async def test_empty_files_are_counted(rig):
    code = """
        for number in range(101):
            open(f"/tmp/{number}", "w").close()
        time.sleep(60)
    """
    sandbox = await rig.start(code, scratch_files=100)
    assert await sandbox.ended() == "made more than 100 files"


async def test_output_keeps_its_start_and_end_and_never_blocks(rig):
    code = """
        print("start")
        os.write(1, b"\\xff" * 5_000_000)
        open("/dev/stderr", "w").write("end")
    """
    output = await rig.run(code, output_bytes=20)
    assert output == "start\n����\n[4,999,989 bytes left out]\n�������end"


def test_limits_are_set_by_variables(monkeypatch):
    monkeypatch.setenv("ARENA_SANDBOX_PROCESSES", " 9 ")
    assert SandboxLimits.from_environment() == SandboxLimits(processes=9)


@pytest.mark.parametrize("text", ["0", "-1", "1G", "9" * 30])
def test_a_senseless_limit_is_refused_by_name(monkeypatch, text):
    monkeypatch.setenv("ARENA_SANDBOX_MEMORY_BYTES", text)
    with pytest.raises(InvalidInput, match="ARENA_SANDBOX_MEMORY_BYTES must be a whole number"):
        SandboxLimits.from_environment()
