import random
from collections import Counter
from hashlib import sha256

import pytest

from arena.errors import Refused
from arena.match import TimedGame, verify
from arena.match.deal_replay import replay_deal
from arena.rules import EventKind
from arena.wire.events import events_from_wire
from tests.referee.raw_bot import opening_with


def wanderer(seed):
    """It makes any move that keeps the deal going, so that cards are passed, melded and drawn."""
    choice = random.Random(seed).choice
    return lambda bot, turn: choice([m for m in turn.legal if m not in ("claim", "concede")])


def true_turns(record):
    """For each player, the game, seat, hand and history of every turn, from the record alone."""
    turns = [[] for _ in record.terms.players]
    verify(record)
    for number, played in enumerate(record.games, 1):
        timed = TimedGame(record.terms, record.dealing, number)
        for deal in played.deals:
            for _ in replay_deal(timed, deal, cut_short=(record.absent, record.reason)):
                seat, game = timed.seat, timed.game
                turns[timed.lineup[seat]].append(
                    (number, seat, list(game.hand(seat)), list(game.events))
                )
    return turns


def may_see(event, seat, rules, draws_left):
    """Written from the rules of the table, and not from the event's own `seen_by`."""
    if event.kind is EventKind.HAND:
        return event.seat == seat
    if event.kind is EventKind.GIVE:
        return event.seat % rules.sides == seat % rules.sides
    if event.kind is EventKind.DRAW:
        return event.seat == seat or draws_left < 2
    return True


def seen_from(history, seat, rules):
    seen, draws_left = [], 0
    for event in history:
        if event.kind is EventKind.DEAL:
            draws_left = len(rules.pack) - rules.seats * sum(rules.packets)
        draws_left -= event.kind is EventKind.DRAW
        if may_see(event, seat, rules, draws_left):
            seen.append(event)
    return seen


@pytest.mark.parametrize(
    ("game", "private"),
    [
        ("standard", EventKind.GIVE),
        ("two-handed", EventKind.DRAW),
        ("three-handed", EventKind.HAND),
    ],
)
def test_nothing_received_in_play_holds_the_secret_or_an_unseen_card(club, game, private):
    bots = [club.bot(wanderer(seed)) for seed in range(3 if game == "three-handed" else 2)]
    matches = club.matches(club.season(*bots, game=game, deals=2, games=2))
    record = club.record(matches[0])
    rules, secret, hidden = record.terms.rules, record.dealing.secret, Counter()
    for bot in bots:
        bot.wait_for("match_ends")
        [offer] = [each for each in bot.got("offers") if each.match == matches[0].id]
        turns, ends = (
            [each for each in bot.got(field) if each.table == offer.table]
            for field in ("turns", "game_ends")
        )
        received = b"".join(frame.SerializeToString() for frame in bot.frames)
        assert secret.encode() not in received
        assert bytes.fromhex(secret) not in received
        told = {}
        truth = true_turns(record)[offer.you]
        for turn, (number, seat, hand, history) in zip(turns, truth, strict=True):
            known = told.setdefault((number, seat), [])
            known += events_from_wire(turn.events)
            assert (turn.game, turn.seat, turn.hand.split()) == (number, seat, hand)
            assert known == seen_from(history, seat, rules)
            assert {m[-2:] for m in turn.legal if m.startswith(("play", "give"))} <= set(hand)
            hidden.update(event.kind for event in history if event not in known)
        for end in ends:
            known = [*told[end.game, end.seat], *events_from_wire(end.events)]
            assert known[-1].kind is EventKind.SCORE
            assert all(end.seat in event.seen_by for event in known if event.seen_by)
    assert hidden[private]


async def test_a_stream_that_has_ended_is_never_written_another_seats_turn(still):
    left, dealer, _ = await still.start()
    dealer.reading.clear()
    still.live.name_others(["there:1"])
    await still.settle()
    left.answer()
    dealer.leave()
    newer = still.connect("dealer")
    await still.settle()
    newer.answer()
    dealer.reading.set()
    await still.settle()
    assert not dealer.got("turns")
    assert dealer.writer.done()


def test_the_commitment_and_the_nonces_are_those_of_the_record(club):
    bot, other = club.bot(tables=2), club.bot(tables=2)
    other.nonce = bytes(range(100))
    secrets = set()
    for match in club.matches(club.season(bot, other, cycles=2)):
        dealing = club.record(match).dealing
        [offer] = [each for each in bot.got("offers") if each.match == match.id]
        [end] = [each for each in bot.wait_for("match_ends", 2) if each.table == offer.table]
        assert sha256(bytes.fromhex(dealing.secret)).hexdigest() == offer.commitment
        assert dealing.nonces[offer.you] == bot.nonce.hex()
        assert dealing.nonces[1 - offer.you] == bytes(range(64)).hex()
        assert end.digest == match.digest
        secrets.add(dealing.secret)
    assert [len(bytes.fromhex(secret)) * 8 for secret in secrets] == [256, 256]


def test_no_record_or_fault_is_published_until_the_match_ends(club):
    bot = club.bot(opening_with("claim", None))
    club.season(bot, club.bot())
    bot.wait_for("faults")
    id = bot.got("offers")[0].match
    assert not club.client.match(id).faults
    with pytest.raises(Refused, match="secret until it does"):
        club.client.record(id)
