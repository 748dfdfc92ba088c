import io
from itertools import repeat
from types import SimpleNamespace

import pytest
from rich.console import Console

from arena.cli import output, waiting
from arena.cli.seasons.report import print_season
from arena.errors import NotFound, Unavailable
from arena.v1.seasons_pb2 import SEASON_STATE_FINISHED, SEASON_STATE_PLAYING, Season, Standing

FINISHED = Season(name="spring", state=SEASON_STATE_FINISHED, fixtures=3, played=3)
AWAY = Unavailable("cannot reach an arena")


def playing(*absent):
    return Season(name="spring", state=SEASON_STATE_PLAYING, fixtures=3, played=1, absent=absent)


@pytest.fixture
def wait(monkeypatch):
    """Wait for a season whose polls give these answers, a second apart by a clock of our own."""
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    clock.sleep = lambda _: setattr(clock, "now", clock.now + 1)
    monkeypatch.setattr(waiting, "time", clock)

    def wait(answers, name="spring", **options):
        answers = iter(answers)

        def season(_):
            if isinstance(answer := next(answers), Exception):
                raise answer
            return answer

        return waiting.wait_for_season(SimpleNamespace(season=season), name, **options)

    return wait


def test_a_wait_rides_out_restarts_however_long_they_are_in_all(wait):
    assert wait([*[AWAY] * 8, playing(), *[AWAY] * 8, FINISHED], patience=10) == FINISHED


def test_a_wait_gives_up_on_an_arena_that_stays_away(wait, capsys):
    with pytest.raises(Unavailable):
        wait(repeat(AWAY), patience=10)
    assert capsys.readouterr().err == "Waiting for the arena, which is not answering.\n"


def test_a_wait_ends_at_any_other_error(wait):
    with pytest.raises(NotFound):
        wait([playing(), NotFound("no such season"), FINISHED])


def test_a_wait_with_only_brief_hitches_prints_nothing_to_a_pipe(wait, capsys):
    wait([playing("ada"), AWAY, *[playing()] * 10, FINISHED])
    assert capsys.readouterr() == ("", "")


def test_absent_bots_are_named_once(wait, capsys):
    wait([*[playing("ada", "[red]x[/]")] * 10, *[playing("ada")] * 10, FINISHED])
    assert capsys.readouterr() == (
        "",
        "Waiting for ada, [red]x[/] to connect.\nWaiting for ada to connect.\n",
    )


def test_a_terminal_gets_a_progress_bar_with_the_name_as_it_is(wait, monkeypatch):
    screen = io.StringIO()
    monkeypatch.setattr(output, "err", Console(file=screen, force_terminal=True, _environ={}))
    wait([playing(), FINISHED], name="[/]:smile:")
    assert "[/]:smile:" in screen.getvalue()
    assert "1/3" in screen.getvalue()


def test_a_long_list_of_absent_bots_is_cut_short(capsys):
    print_season(playing(*"abcdefghijkl"), as_json=False)
    assert "Waiting for a, b, c, d, e, f, g, h, i, j and 2 more" in capsys.readouterr().out


def test_points_are_printed_exactly_and_with_no_idle_zeros(capsys):
    lines = [Standing(bot="ada", points=points) for points in (1234567.75, 100, 2.5, 0)]
    print_season(Season(state=SEASON_STATE_FINISHED, standings=lines), as_json=False)
    rows = [line.split() for line in capsys.readouterr().out.splitlines() if "ada" in line]
    assert [row[2] for row in rows] == ["1234567.75", "100", "2.5", "0"]


def test_fixtures_that_were_set_aside_are_pointed_out(capsys):
    print_season(Season(name="spring", set_aside=1), as_json=False)
    assert "1 fixture set aside" in capsys.readouterr().out
