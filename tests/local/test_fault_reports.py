import pickle
import threading
from dataclasses import replace

import pytest

from arena.files.records import read_record
from arena.local import fault_reports as module
from arena.local.fault_reports import fault_reports, retry
from arena.match import Match
from arena.rules import EventKind
from arena.sdk import Bot, load_bot
from tests.match.playing import new_match, play_deal, play_out, record_of, terms_of
from tests.rules.positions import house

DIARIST = """\
import pickle, time
from pathlib import Path
from arena.sdk import Bot

class Diarist(Bot):
    def start(self):
        self.turns = 0

    def move(self, view):
        self.turns += 1
        if self.turns == 2:
            time.sleep(0.1)
        if self.turns % 7:
            return view.legal[0]
        with Path(__file__).with_suffix(".views").open("ab") as diary:
            pickle.dump((self.sitting, view), diary)
        if self.turns % 2:
            return f"bid {self.turns}"
        raise KeyError(self.turns)
"""


def pickles(path):
    with path.open("rb") as file:
        while file.peek(1):
            yield pickle.load(file)


@pytest.mark.long
@pytest.mark.parametrize("game", ["standard", "two-handed"])
def test_a_report_has_the_view_that_a_real_bot_was_given_by_the_service(service, tmp_path, game):
    file, names = tmp_path / "diarist.py", [f"diarist {game}", f"rival {game}"]
    file.write_text(DIARIST, "utf-8")
    service.start_bot(names[0], file)
    service.start_bot(names[1], "greedy")
    rules = house(game, max_deals=3)
    service.client.create_league(game, rules, move_time=0.05, bank=60, fault_limit=8)
    service.client.join_league(game, names)
    service.client.create_season(game, names, league=game, games=2)
    service.finished(game)
    [match] = service.client.matches(game)
    record = read_record(service.client.record(match.id), match.id, match.digest).record

    found, given = list(fault_reports(record)), list(pickles(file.with_suffix(".views")))
    assert len(found) == len(given) > 8
    for report, (sitting, view) in zip(found, given, strict=True):
        assert report.sitting == sitting
        assert replace(report.view, time_left=0, time_charged=0) == replace(
            view, time_left=0, time_charged=0
        )
        assert report.view.time_charged == pytest.approx(view.time_charged, abs=0.001)
        # The SDK takes off the time for which the turn waited in the bot's own process.
        assert report.view.time_left > view.time_left - 0.002
        assert report.view.time_left < 60.01

    # Its answer tells how many turns it remembers.
    for report in found[:9:4]:
        again, fault = retry(report, load_bot(str(file))), report.fault
        assert again.differences == 0
        assert getattr(again.answer, "error", again.answer) == (fault.answer or fault.reason)


def test_every_fault_has_a_report_in_order():
    record = record_of("double-deck", 0.05, fault_limit=3)
    faults = [fault for game in record.games for deal in game.deals for fault in deal.faults]
    found = list(fault_reports(record))
    assert [(each.number, each.fault) for each in found] == list(enumerate(faults, 1))
    assert found[0].move == found[0].view.legal[0]
    assert found[-1].move == ""


def test_after_a_resumption_a_new_object_is_told_the_whole_game():
    first = new_match(terms_of(games=1, fault_limit=100))
    match = Match(first.terms, first.dealing, [play_deal(first)])
    match.next_game().deal(2)
    match.present.answer("?", 0)
    [report] = fault_reports(match.end([0], "gone"))
    assert report.earlier == ()
    assert [each.number for each in report.view.news if each.kind is EventKind.DEAL] == [1, 2]


def test_a_bot_that_never_returns_is_given_up_and_told_where_it_was(monkeypatch):
    gate = threading.Event()

    class Sleeper(Bot):
        def move(self, view):
            gate.wait()

    match = new_match(terms_of(games=1, move_ms=100, bank_ms=0, fault_limit=1))
    play_out(match, faulty=1)
    monkeypatch.setattr(module, "PATIENCE_SECONDS", 0.4)
    failure = retry(next(fault_reports(match.end())), Sleeper).answer
    gate.set()
    assert "has not returned" in failure.error
    assert "gate.wait()" in failure.traceback
