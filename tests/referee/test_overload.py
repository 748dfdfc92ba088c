"""A referee with more to do than it can keeps its backlog where no bot's clock runs."""

from referee.tables import link
from tests.waiting import until


def deaf_guests(still, count):
    guests = [still.connect(f"guest {number}") for number in range(count)]
    for guest in guests:
        guest.reading.clear()
    return guests


async def test_a_turn_waits_off_the_clock_until_earlier_writes_have_finished(still, monkeypatch):
    monkeypatch.setattr(link, "_LONGEST_WRITE_SECONDS", 1000)
    left, dealer, deal = await still.offer(move_ms=100, bank_ms=0, absence_ms=1000)
    others = deaf_guests(still, 20)
    await still.settle()
    left.ready()
    dealer.ready()
    await still.wait(5)
    assert (sum(len(each.frames) for each in others), left.got("turns")) == (8, [])

    for each in others:
        each.reading.set()
    await until(lambda: left.got("turns"))
    assert left.answer() == 1
    assert (deal.timed.seats[1].charged, deal.timed.faults, deal.error) == (0, [0, 0], None)


async def test_bots_that_do_not_read_hold_up_the_others_only_for_a_moment(still):
    deaf_guests(still, 20)
    last = still.connect("last")
    [frame] = await until(lambda: last.frames)
    assert frame.greeting.bot == "last"
