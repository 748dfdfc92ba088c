"""A forger can compute a digest too, so most changes here are sealed again."""

import hashlib
import json

import pytest

from arena.errors import InvalidInput
from arena.files.records import read_record
from arena.match import Dealing, Match, commitment_to, seal, unseal, verify
from arena.rules import GAMES
from tests.match.playing import new_match, play_deal, play_out, record_of, resealed, terms_of


def content_of(record):
    return json.loads(seal(record).data)


def replays(content):
    try:
        return bool(read_record(resealed(content), "forgery"))
    except InvalidInput:
        return False


def changed(record, path, change):
    content = part = content_of(record)
    *steps, last = (int(step) if step.isdecimal() else step for step in path.split("."))
    for step in steps:
        part = part[step]
    part[last] = change(part[last]) if callable(change) else change
    return content


@pytest.mark.parametrize("game", GAMES)
def test_a_whole_game_of_any_kind_is_read_back_and_replays(game):
    match = new_match(terms_of(GAMES[game], games=1, fault_limit=1000))
    play_out(match, faulty=0.01)
    record = match.end()
    data, digest = seal(record)
    assert unseal(data) == (record, digest)
    assert verify(record) == sum(len(deal.each_move()) for deal in record.games[0].deals)


def test_the_digest_is_the_one_in_the_manual():
    content = content_of(record_of("three-handed", 0.05))
    digest = content.pop("digest")
    text = json.dumps(content, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    assert hashlib.sha256(text.encode()).hexdigest() == digest


@pytest.mark.parametrize("game", GAMES)
def test_no_card_and_no_score_can_be_changed(game):
    record = record_of(game, games=1)
    for number, deal in enumerate(record.games[0].deals):
        pack, path = deal.pack.split(), f"games.0.deals.{number}"
        for place, card in enumerate(pack if number == 0 else pack[:2]):
            other = next(index for index, each in enumerate(pack) if each != card)
            swapped = pack.copy()
            swapped[place], swapped[other] = pack[other], card
            assert not replays(changed(record, f"{path}.pack", " ".join(swapped)))
        for side, score in enumerate(deal.scores):
            assert not replays(changed(record, f"{path}.scores.{side}", score + 1))
    assert replays(content_of(record))


@pytest.mark.parametrize("game", GAMES)
def test_no_move_can_be_changed_dropped_or_repeated_without_changing_the_digest(game):
    record = record_of(game, games=1)
    published = seal(record).digest
    number, deal = max(enumerate(record.games[0].deals), key=lambda each: len(each[1].moves))
    moves = deal.each_move()
    for place, move in [*enumerate(moves)][::-3]:
        before, after = moves[:place], moves[place + 1 :]
        for middle in ([], [move, move], ["play AS" if move != "play AS" else "pass"]):
            content = changed(
                record, f"games.0.deals.{number}.moves", ", ".join(before + middle + after)
            )
            with pytest.raises(InvalidInput, match="its own digest"):
                read_record(json.dumps(content), "changed")
            with pytest.raises(InvalidInput, match="not the published"):
                read_record(resealed(content), "forgery", published)
            if move.startswith("play") and len(middle) != 1:
                assert not replays(content)


@pytest.mark.parametrize(
    ("path", "change", "why"),
    [
        ("dealing.secret", "ab" * 32, "not the one that was committed to"),
        ("commitment", "ab" * 32, "not the one that was committed to"),
        ("dealing.nonces.0", "00", "game 1, deal 1"),
        ("dealing.nonces.1", "", "game 1, deal 1"),
        ("dealing.nonces", lambda nonces: nonces[::-1], "game 1, deal 1"),
        ("dealing.nonces", lambda nonces: [",".join(nonces)], "one for each player"),
        ("terms.rules.card_values.last_trick", 20, "the scores should be"),
        ("terms.rules.max_deals", 2, "game 2, deal 1"),
        ("terms.rules.packets", [3, 3, 3, 3], "game 1, deal 1"),
        ("terms.mirrored", True, "game 2, deal 1"),
        ("terms.games", 3, "as many as were agreed"),
        ("terms.conditions.bank_ms", 1000, "does not add up"),
        ("terms.conditions.fault_limit", 1, "game 1"),
        ("terms.players.0.name", "\x1b[2J", "not a short line of text"),
        ("games", lambda games: games[::-1], "game 1, deal 1"),
        ("games.0.lineup", [1, 0, 1, 0], "should sit as"),
        ("games.1.places", lambda places: places[::-1], "game 2: the result"),
        ("games.1.scores.0", lambda score: score + 10, "game 2: the result"),
        ("games.1.deals.0.scores.0", 10**30, "damaged"),
        ("games.1.forfeit", "cheating", "game 2: the result"),
        ("games.1.deals", lambda deals: deals[:-1], "stops before the match is over"),
        ("games.1.deals", lambda deals: deals * 2, "goes on after the match is over"),
        ("games.0.deals.0.attempt", 0, "earlier"),
        ("games.1.deals.2.attempt", 2, "game 2, deal 3"),
        ("games.0.deals.0.moves", str.upper, "do not agree"),
        ("games.0.deals.1.bank_ms.0", 60_001, "does not add up"),
        ("games.0.deals.0.spent_ms", [], "one for each seat"),
        ("absent", [2], "not the match's players"),
        ("absent", [0], "played out"),
        ("absent", [0, 1], "played out"),
        ("reason", "gone", "played out"),
    ],
)
def test_a_change_is_found_even_under_a_fresh_digest(path, change, why):
    content = changed(record_of("partnership", 0.05), path, change)
    with pytest.raises(InvalidInput, match=why):
        read_record(resealed(content), "forgery")


def test_another_secret_with_its_own_commitment_gives_other_cards():
    content = changed(record_of(), "dealing.secret", "ab" * 32)
    assert not replays(content | {"commitment": commitment_to("ab" * 32)})


@pytest.mark.parametrize("spell", [str.upper, lambda secret: f"{secret[:2]} {secret[2:]}"])
def test_a_referee_cannot_choose_among_spellings_of_the_secret_that_it_committed_to(spell):
    secret = "ab" * 32
    match = Match(terms_of(), Dealing(spell(secret), ("", "")))
    play_out(match)
    record = match.end()
    assert record.commitment == commitment_to(secret)
    with pytest.raises(InvalidInput, match="lower-case hexadecimal"):
        verify(record)


def test_the_games_of_a_mirrored_set_cannot_be_of_different_attempts():
    match = new_match(terms_of(mirrored=True))
    while not match.present.game.over:
        play_deal(match)
    play_out(match, attempt=2)
    with pytest.raises(InvalidInput, match="within a set of mirrored games"):
        verify(match.end())


@pytest.mark.parametrize(
    ("kind", "answer", "why"),
    [
        ("illegal", "bid 250", "is legal, but was charged"),
        ("malformed", "PASS", "is legal, but was charged"),
        ("timeout", "", "before the time was up"),
    ],
)
def test_a_fault_that_was_none_is_found(kind, answer, why):
    match = new_match(terms_of(games=1, fault_limit=1))
    timed = match.next_game()
    timed.deal()
    timed.answer("bid 1", 0.5)
    content = changed(
        match.end(), "games.0.deals.0.faults.0", lambda old: old | {"kind": kind, "answer": answer}
    )
    with pytest.raises(InvalidInput, match=why):
        read_record(resealed(content), "forgery")


@pytest.mark.parametrize(
    ("path", "change"),
    [
        ("terms.players.0.name", "eve"),
        ("terms.match", "9-9"),
        ("terms.rules.max_bid", 3000),
        ("games.0.deals.0.moves", lambda moves: moves.replace("pass", "bid 250", 1)),
    ],
)
def test_what_replaying_cannot_tell_the_published_digest_does(path, change):
    match = new_match(terms_of(games=1))
    timed = match.next_game()
    timed.deal()
    timed.answer("pass", 0)
    record = match.end([0], "gone")
    content = changed(record, path, change)
    assert replays(content)
    with pytest.raises(InvalidInput, match="not the published"):
        read_record(resealed(content), "forgery", seal(record).digest)
