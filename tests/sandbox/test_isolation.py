import ast
import socket
from dataclasses import replace
from pathlib import Path

from tests.sandbox.rig import CORE, TOKEN, bots_among, processes


def _namespaces(pid):
    kinds = ("user", "pid", "net", "ipc", "uts", "mnt")
    return {Path(f"/proc/{pid}/ns/{kind}").readlink() for kind in kinds}


async def test_no_file_or_listener_outside_can_be_reached(rig):
    (secret := rig.folder / "secret").write_text("cards")
    (rig.bot / "link").symlink_to(secret)
    abstract = f"\0{rig.folder}"
    with socket.create_server(("127.0.0.1", 0)) as loopback, socket.socket(socket.AF_UNIX) as unix:
        unix.bind(abstract)
        unix.listen()
        await rig.run(f"""
            for path in ({str(secret)!r}, "link", "../secret", {__file__!r}):
                assert refused(open, path) == "ENOENT", path
            assert refused(socket.create_connection, {loopback.getsockname()})
            assert refused(socket.socket(socket.AF_UNIX).connect, {abstract!r}) == "ECONNREFUSED"
            assert not refused(socket.socket(socket.AF_UNIX).connect, "/run/arena.sock")
            expected = "bot build dev etc lib lib64 proc run runtime tmp usr".split()
            assert set(os.listdir("/")) <= set(expected)
            assert os.listdir("/etc") == ["ld.so.cache"] and os.listdir("/run") == ["arena.sock"]
        """)
    assert secret.stat().st_mode & 0o111 == 0


async def test_a_bot_has_no_privilege_and_sees_no_secret_of_the_runner(rig, monkeypatch):
    monkeypatch.setenv("ARENA_REDIS_URL", "redis://:hunter2@redis")
    before = processes()
    sandbox = await rig.ready(
        f"""
        import resource
        status = dict(line.split(":\\t") for line in open("/proc/self/status").read().splitlines())
        assert {{int(status[name], 16) for name in ("CapPrm", "CapEff", "CapAmb")}} == {{0}}
        assert status["NoNewPrivs"] == "1" and os.getsid(0) == os.getpid()
        assert libc.unshare(0x10000000) == -1 and refused(os.setuid, 0)
        os.sched_setaffinity(0, range(os.cpu_count()))
        assert os.sched_getaffinity(0) == {{{CORE}}}
        assert socket.gethostname() == "sandbox"
        assert sorted(os.listdir("/proc/self/fd")) == ["0", "1", "2", "3"]
        assert refused(resource.prlimit, 1, resource.RLIMIT_NOFILE, (0, 0))
        assert [name for name in os.listdir("/proc") if name.isdigit()] == ["1", "2"]
        assert refused(open, "/proc/1/mem", "r+b")
        assert refused(open, "/proc/cmdline") and refused(open, "/proc/keys")
        for path in ("1/environ", "1/cmdline", "2/environ", "2/cmdline"):
            assert refused(open, "/proc/" + path) or "hunter2" not in open("/proc/" + path).read()
        print(dict(os.environ), "ready", sep="\\n")
        time.sleep(30)
    """,
        style="script",
    )
    environment = ast.literal_eval(sandbox.output.splitlines()[0])
    assert {name: value for name, value in environment.items() if "ARENA" in name} == {
        "ARENA_URL": "unix:/run/arena.sock",
        "ARENA_TOKEN": TOKEN,
    }
    ours = processes() - before
    assert not any(TOKEN in " ".join(each.cmdline()) for each in ours)
    (bot,) = bots_among(ours)
    assert 0 not in (*bot.uids(), *bot.gids())
    assert _namespaces(bot.pid).isdisjoint(_namespaces("self"))


async def test_two_sandboxes_of_one_bot_share_no_file_socket_or_lock(rig):
    rig.write("""
        import fcntl
        assert os.listdir("/tmp") == os.listdir("/dev/shm") == []
        open("/tmp/hand", "w").close(), open("/dev/shm/meld", "w").close()
        for folder in ("/", "/bot", "/dev", "/run", "/runtime", "/usr/lib", sys.path[-1]):
            assert refused(open, folder + "/hand", "w") == "EROFS", folder
        mine = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        mine.bind("\\0partner")
        source = open(__file__)
        fcntl.flock(source, fcntl.LOCK_EX | fcntl.LOCK_NB)
        assert libc.inotify_init() == -1
        print("ready")
        time.sleep(30)
    """)
    await rig.ready()
    await rig.ready()


async def test_secrets_under_a_mounted_tree_are_hidden(own_rig, monkeypatch):
    rig, tree = own_rig, own_rig.folder / "libraries"
    for name in ("data/organiser.token", "tls.key", "libplain.so"):
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_text("content")
    (rig.folder / "data").symlink_to(tree / "data")
    monkeypatch.setenv("ARENA_DATA", str(rig.folder / "data"))
    hidden = (tree / "tls.key", tree / "data/organiser.token", tree / "absent")
    rig.runtime = replace(rig.runtime, system=(*rig.runtime.system, tree), hidden=hidden)
    await rig.run(f"""
        os.chdir({str(tree)!r})
        assert open("libplain.so").read() == "content"
        assert os.listdir("data") == [] and refused(open, "data/new", "w") == "EROFS"
        assert refused(open, "tls.key")
    """)
