import pytest

from arena.v1 import game_pb2
from tests.referee.raw_bot import line_of, opening_with


@pytest.mark.parametrize(
    ("reply", "kind", "reason"),
    [
        ("claim", game_pb2.FAULT_KIND_ILLEGAL, "seat"),
        ("play \x1b[2J" * 1000, game_pb2.FAULT_KIND_MALFORMED, "is not a move"),
        ("", game_pb2.FAULT_KIND_MALFORMED, "is not a move"),
        ({"error": "out of ideas"}, game_pb2.FAULT_KIND_ERROR, "out of ideas"),
    ],
    ids=["illegal", "malformed", "empty", "error"],
)
def test_a_bad_answer_is_one_fault_at_that_table_and_harms_no_other(club, reply, kind, reason):
    bot, other = club.bot(opening_with(reply), tables=3), club.bot(tables=3)
    matches = club.matches(club.season(bot, other, cycles=3))
    [told], [recorded] = bot.got("faults"), [each for match in matches for each in match.faults]
    assert (told.kind, told.count, told.turn) == (kind, 1, bot.got("turns")[0].id)
    assert reason in told.reason
    assert (recorded.bot, recorded.kind, recorded.reason) == (bot.name, kind, told.reason)
    assert recorded.answer.isprintable()
    assert not other.got("faults")
    assert not any(game.forfeit for match in matches for game in club.record(match).games)


def test_a_repeated_answer_is_ignored(club):
    def again_and_again(bot, turn):
        for earlier in bot.got("turns")[:-1][-3:]:
            bot.answer(earlier, "concede")
        return turn.legal[0]

    assert not club.match(club.season(club.bot(again_and_again), club.bot())).faults


def test_the_third_fault_forfeits_the_game_and_the_next_starts_clean(club):
    bot = club.bot(lambda bot, turn: "resign" if turn.game == 1 else turn.legal[0])
    match = club.match(club.season(bot, club.bot(), games=2, game="two-handed"))
    assert [(fault.game, fault.count) for fault in bot.got("faults")] == [(1, 1), (1, 2), (1, 3)]
    forfeited, played = bot.wait_for("game_ends", 2)
    assert forfeited.forfeit == f"{bot.name} reached the limit of faults, 3"
    assert forfeited.places[forfeited.seat] == 2
    assert not played.forfeit
    assert all(game.rated for game in match.games)
    assert line_of(bot, match)[3] == 3


async def test_an_answer_to_another_bots_turn_is_ignored(still):
    left, dealer, deal = await still.start()
    [turn] = left.got("turns")
    assert dealer.answer(turn) == 0
    assert dealer.send(answers=[{"turn": turn.id, "move": "nonsense"}]) == 0
    assert deal.timed.faults == [0, 0]
    assert left.answer(turn) == 1


async def test_a_turn_that_has_not_been_sent_cannot_be_answered(still):
    left, dealer, _ = await still.start()
    left.answer()
    [guessed] = still.live.turns
    assert dealer.send(answers=[{"turn": guessed, "move": "pass"}]) == 0
