import os
import signal
import subprocess
import sys
import threading
from queue import Queue

import psutil
import pytest

from arena.stack.supervisor import Part, Supervisor
from tests.waiting import eventually, is_alive


def shell(name, script, **settings):
    return Part(name, name, ["/bin/sh", "-c", script], os.environ, **settings)


class Watch:
    def __init__(self, logs):
        self.said, self.pids, self.failures = [], {}, Queue()
        self.supervisor = Supervisor(logs, say=self.said.append, give_up=self.failures.put)

    def start(self, *parts):
        self.supervisor.start(*parts)
        self.supervisor.publish_pids(self.pids.update)

    def successor(self, kind, pid):
        return eventually(lambda: set(self.pids[kind]) - {pid}).pop()


@pytest.fixture
def watch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    watch = Watch(tmp_path)
    yield watch
    watch.supervisor.stop(threading.Event())


def test_a_part_that_is_killed_again_and_again_is_always_restarted(watch):
    watch.start(shell("sleeper", "exec sleep 100"))
    [pid] = watch.pids["sleeper"]
    for _ in range(8):
        os.kill(pid, signal.SIGKILL)
        pid = watch.successor("sleeper", pid)
    assert watch.failures.empty()
    assert watch.said == ["sleeper was ended by signal 9; starting it again."] * 8


def test_the_children_of_a_dead_part_die_with_it(watch):
    watch.start(shell("parent", "sleep 100 & wait"))
    parent = psutil.Process(*watch.pids["parent"])
    [child] = eventually(parent.children)
    parent.kill()
    eventually(lambda: not is_alive(child))


def test_a_part_is_never_left_without_its_guard(watch):
    watch.start(shell("sleeper", "exec sleep 100"))
    part = psutil.Process(*watch.pids["sleeper"])
    os.kill(os.getpgid(part.pid), signal.SIGKILL)
    watch.successor("sleeper", part.pid)
    assert not is_alive(part)


def test_a_part_that_cannot_start_is_given_up_with_its_last_words(watch, tmp_path):
    watch.start(shell("broken", "echo starting; echo no licence >&2; exit 3"))
    log = tmp_path / "broken.log"
    assert str(watch.failures.get(timeout=60)) == (
        f"broken cannot start: no licence (its log is {log})"
    )
    assert log.read_text().count("starting") == 3


def test_a_program_that_is_missing_is_given_up(watch):
    watch.start(Part("lost", "lost", ["/no/such/program"], {}))
    assert "No such file" in str(watch.failures.get(timeout=60))


def test_with_more_patience_a_part_outlasts_its_trouble(watch, tmp_path):
    watch.supervisor.patience = 100
    watch.start(shell("picky", "test -e room || { echo disk full; exit 1; }; touch up; sleep 100"))
    assert "picky cannot start: disk full" in eventually(lambda: watch.said)[0]
    (tmp_path / "room").touch()
    eventually((tmp_path / "up").exists)


def test_a_part_that_fails_slowly_is_given_up_unless_the_arena_is_online(watch, monkeypatch):
    monkeypatch.setattr("arena.stack.supervisor._SETTLED", 0)
    watch.start(shell("slow", "echo no licence; exit 3"))
    assert "slow cannot start: no licence" in str(watch.failures.get(timeout=60))
    watch.supervisor.online = True
    watch.start(shell("settled", "exit 3"))
    eventually(lambda: watch.said.count("settled exited with status 3; starting it again.") > 3)
    assert watch.failures.empty()


def test_a_disk_that_fills_is_named_once_and_so_is_its_having_room(tmp_path):
    said, looks = [], iter(["", "it is full", "it is full"])
    supervisor = Supervisor(
        tmp_path, say=said.append, give_up=said.append, full_disk=lambda: next(looks, "")
    )
    try:
        eventually(lambda: len(said) == 2)
    finally:
        supervisor.stop(threading.Event())
    assert said == ["Warning: it is full.", "The disk has room again."]


def test_a_stage_ends_before_the_next_is_asked_to_even_if_it_was_frozen(watch, tmp_path):
    script = "trap 'sleep {1}; echo {0} >> order; exit' TERM; touch {0}; sleep 100 & wait"
    watch.start(
        shell("last", script.format("last", 0), stage=1, grace=60),
        shell("first", script.format("first", 0.3), stage=0, grace=60),
    )
    eventually(lambda: (tmp_path / "first").exists() and (tmp_path / "last").exists())
    os.kill(*watch.pids["first"], signal.SIGSTOP)
    watch.supervisor.stop(threading.Event())
    assert (tmp_path / "order").read_text().split() == ["first", "last"]


@pytest.mark.long
@pytest.mark.parametrize(("grace", "hurried"), [(0.1, False), (1000, True)])
def test_a_part_that_will_not_stop_is_killed(watch, tmp_path, grace, hurried):
    watch.start(shell("deaf", "trap '' TERM; touch deaf; exec sleep 1000", grace=grace))
    eventually((tmp_path / "deaf").exists)
    part, hurry = psutil.Process(*watch.pids["deaf"]), threading.Event()
    if hurried:
        hurry.set()
    watch.supervisor.stop(hurry)
    assert not is_alive(part)


@pytest.mark.parametrize("frozen", [False, True])
def test_nothing_outlives_a_killed_parent(tmp_path, frozen):
    litter = tmp_path / "a 'file' $HOME"
    litter.touch()
    program = """
import os, sys, time
from arena.stack.guarded_process import GuardedProcess
script = "trap '' HUP TERM; sleep 100 & echo ready; wait"
part = GuardedProcess(["/bin/sh", "-c", script], os.environ, 1, litter=sys.argv[1:])
time.sleep(100)
"""
    # The kernel wakes a frozen group only if whoever adopts it is in another session.
    command = [sys.executable, "-c", program, litter]
    with subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True) as top:
        top.stdout.readline()
        family = psutil.Process(top.pid).children(recursive=True)
        assert len(family) == 3
        if frozen:
            for process in family:
                process.suspend()
            eventually(lambda: all(each.status() == psutil.STATUS_STOPPED for each in family))
        top.kill()
    eventually(lambda: not any(map(is_alive, family)))
    assert not litter.exists()
