"""The commands that mend Redis's files are run just as they are printed."""

import re
import subprocess

import pytest
from redis import Redis

from arena.errors import Unavailable
from arena.settings import DataFolder
from arena.stack import doctor
from arena.stack.append_only import drop_torn_transaction
from arena.stack.lifecycle import redis_of


@pytest.fixture
def folder(tmp_path):
    folder = DataFolder(tmp_path / "it's: here")
    with redis_of(folder, print, create=True) as url, Redis.from_url(url) as redis:
        redis.set("first", "kept")
        redis.set("last", "unfinished")
    return folder


def file_of(folder):
    (file,) = folder.path.glob("redis/appendonlydir/*.incr.aof")
    return file


def refusal(folder):
    with pytest.raises(Unavailable) as caught, redis_of(folder, print, create=False):
        pass
    return str(caught.value)


def keys_after_running(advice, folder):
    (command,) = re.findall("`(.+)`", advice)
    subprocess.run(command, shell=True, input=b"y\n", capture_output=True, check=True)
    with redis_of(folder, print, create=False) as url, Redis.from_url(url) as redis:
        return sorted(redis.keys())


@pytest.mark.parametrize(("lost", "kept"), [(0, [b"first", b"last"]), (20, [b"first"])])
def test_a_file_that_ends_in_zeros_is_mended_by_the_command_given(folder, lost, kept):
    data = file_of(folder).read_bytes()
    file_of(folder).write_bytes(data[: len(data) - lost] + bytes(4096))
    advice, findings = refusal(folder), doctor.examine(folder)
    finding = next(each for each in findings if "ends in zeros" in each.detail)
    assert f"{finding.detail}: {finding.fix}" in advice
    assert keys_after_running(advice, folder) == kept


def test_half_a_transaction_never_comes_back_and_costs_no_later_write(folder):
    def log_after(entry=None):
        with redis_of(folder, print, create=False) as url, Redis.from_url(url) as redis:
            if entry:
                redis.pipeline().rpush("log", entry).set("record", "x" * 100).execute()
            return redis.lrange("log", 0, -1)

    log_after("torn")
    file_of(folder).write_bytes(file_of(folder).read_bytes()[:-50])
    assert log_after("whole") == [b"whole"] == log_after()


def test_only_an_unfinished_transaction_is_cut_wherever_the_file_ends(folder):
    with redis_of(folder, print, create=False) as url, Redis.from_url(url) as redis:
        redis.pipeline().set("a", 1).set("b", 2).execute()
        redis.set("a bot's log", b"*1\r\n$5\r\nMULTI\r\n*1\r\n")
        start = file_of(folder).stat().st_size
        redis.pipeline().set("c", "\r\n").set("d", "").execute()
    whole = file_of(folder).read_bytes()
    for end in range(start - 3, len(whole) + 1):
        file_of(folder).write_bytes(whole[:end])
        drop_torn_transaction(folder.path / "redis")
        begun = start + len("*1\r\n$5\r\nMULTI\r\n") <= end < len(whole)
        assert file_of(folder).read_bytes() == whole[: start if begun else end]


def test_a_file_with_other_damage_is_copied_before_it_is_cut(folder):
    damaged = file_of(folder).read_bytes().replace(b"$4\r\nlast", b"?4\r\nlast")
    file_of(folder).write_bytes(damaged)
    assert keys_after_running(refusal(folder), folder) == [b"first"]
    (copy,) = folder.path.glob("redis/appendonlydir/*.damaged")
    assert copy.read_bytes() == damaged
