import pytest
from hypothesis import given
from hypothesis import strategies as st

from arena.dashboard import filters
from arena.dashboard.charts import Series, chart
from arena.league.career import Point

POINTS = st.lists(st.builds(Point, st.integers(10, 2**31), st.floats(-500, 4000)), min_size=1)


@given(POINTS)
def test_every_point_lies_within_the_axes_which_have_few_ticks(points):
    drawn = chart([Series("a", points)])
    ticks = drawn.elo.ticks
    assert 2 <= len(ticks) <= 9
    for point, (_, y) in zip(points, drawn.lines[0].spots, strict=True):
        read_off = ticks[-1] - y / 100 * (ticks[-1] - ticks[0])
        assert read_off == pytest.approx(point.elo, abs=1)


def test_figures_are_written_as_players_write_them():
    assert [*map(filters.points, (0, 0.5, 2.75, 1000))] == ["0", "½", "2¾", "1,000"]
    assert [filters.signed(each, 1) for each in (-0.04, -1.26, 3)] == ["0.0", "−1.3", "+3.0"]
    assert [*map(filters.duration, (0.25, 250, 1500, 90_000))] == [
        *("0.25 ms", "250 ms", "1.5 s", "1.5 min")
    ]
