"""The SDK against real referees, a real worker and a real Redis."""

import re
import signal
from pathlib import Path

import pytest

from tests.harness import Service
from tests.waiting import eventually

pytestmark = pytest.mark.long

MANUAL = Path(__file__).parents[2] / "docs" / "sdk.md"
AUDITOR = """\
from arena.sdk import Bot, EventKind

class Auditor(Bot):
    def start(self):
        self.deal = ()

    def move(self, view):
        for event in view.news:
            self.deal = (event,) if event.kind is EventKind.DEAL else (*self.deal, event)
        assert self.deal == view.events
        assert len(view.hand) == 12 - len(view.tricks)
        if view.deal_number == 2:
            print("under way", flush=True)
        return view.legal[0]
"""


@pytest.fixture
def service(tmp_path):
    with Service(tmp_path, fits=False, deals=2) as running:
        yield running


def test_the_manuals_bot_plays_a_season_and_leaves(service, tmp_path):
    example = re.search(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    (tmp_path / "high_card.py").write_text(example, "utf-8")
    mine = service.start_bot("high-card", tmp_path / "high_card.py")
    service.start_bot("rival")
    service.client.create_season("first", ["high-card", "rival"], games=2)
    row = next(row for row in service.finished("first").standings if row.bot == "high-card")
    assert (row.won + row.drawn + row.lost, row.faults) == (2, 0)

    result = f"against rival: won {row.won}, drew {row.drawn}, lost {row.lost}"
    eventually(lambda: result in mine.log_file.read_text(), "the match's line")
    mine.process.send_signal(signal.SIGINT)
    assert mine.process.wait(60) == 0


def test_a_busy_bot_that_skips_forced_moves_misses_no_event(service, tmp_path):
    choosy = AUDITOR.replace("return view", "assert len(view.legal) > 1\n        return view")
    (tmp_path / "auditor.py").write_text(f"{choosy}    skip_forced = True\n", "utf-8")
    service.start_bot("ann", tmp_path / "auditor.py", "--tables", "32")
    service.start_bot("bob", "random", "--tables", "32", "--skip-forced")
    service.client.create_season("busy", ["ann", "bob"], games=1, cycles=32)
    rows = service.finished("busy").standings
    assert [(row.won + row.drawn + row.lost, row.faults) for row in rows] == [(32, 0)] * 2


def test_a_bot_given_one_referee_plays_on_at_the_other_when_it_dies(tmp_path):
    (tmp_path / "auditor.py").write_text(AUDITOR, "utf-8")
    with Service(tmp_path, referees=2, fits=False, deals=4) as service:
        first, second = service.referees
        bots = []
        for name in ("ann", "bob"):
            variables = service.env(service.client.register(name).token)
            variables["ARENA_URL"] = first.address.replace("127.0.0.1", "localhost")
            command = ("bot", "run", tmp_path / "auditor.py", "--tables", 8)
            bots.append(service.start_part("arena", *command, **variables))

        def all_said(text):
            return lambda: all(text in bot.log_file.read_text() for bot in bots)

        eventually(all_said(f"connected to {second.address}"), "the second referee's greeting")
        service.client.create_season("long", ["ann", "bob"], games=1, cycles=6)
        eventually(all_said("under way"), "play")
        first.kill()
        standings = service.finished("long").standings
        assert [(row.won + row.drawn + row.lost, row.faults) for row in standings] == [(6, 0)] * 2
