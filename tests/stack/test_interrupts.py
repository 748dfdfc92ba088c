import signal
import threading
import time

import pytest

from arena.errors import Unavailable
from arena.stack.interrupts import Interrupted, Interrupts


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_first_signal_stops_its_echo_is_ignored_and_a_later_one_hurries(number, monkeypatch):
    now = 0.0
    monkeypatch.setattr("arena.stack.interrupts.monotonic", lambda: now)
    interrupts = Interrupts()
    with interrupts.handled():
        with pytest.raises(Interrupted):
            signal.raise_signal(number)
        interrupts.stopping = True
        signal.raise_signal(number)
        assert not interrupts.hurry.is_set()
        now += 1
        signal.raise_signal(number)
        assert interrupts.hurry.is_set()


def test_under_nohup_a_hangup_stays_ignored():
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        with Interrupts().handled():
            assert signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    finally:
        signal.signal(signal.SIGHUP, before)


def test_another_threads_failure_ends_the_block():
    interrupts = Interrupts()

    def wait():
        with interrupts.handled():
            threading.Thread(target=interrupts.fail, args=[Unavailable("no worker")]).start()
            for _ in range(600):
                time.sleep(0.1)

    with pytest.raises(Unavailable, match="no worker"):
        wait()
