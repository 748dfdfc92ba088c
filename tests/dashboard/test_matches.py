import json
import re
from collections import Counter

import pytest

from arena.dashboard.visits import Scope, Site, Visit
from arena.files.records import read_record
from arena.pinochle.moments import DealByDeal, moments
from arena.rules import GAMES, EventKind
from arena.service.season import rulings
from arena.service.viewing import watching
from arena.service.viewing.renaming import with_names
from arena.store import matches as stored
from arena.v1 import leagues_pb2
from tests.dashboard.site import Staged
from tests.service.stage import MIRRORED

CARD = re.compile(r"\b(10|[AKQJT987])([SHDC]\b|[♠♥♦♣])")
LETTERS = str.maketrans("♠♥♦♣", "SHDC")


@pytest.fixture
def site(fresh_site, store, clock):
    """One that is never a beat behind."""
    return fresh_site(clock, beat=0)


def cards_in(value):
    found = CARD.findall(json.dumps(value, ensure_ascii=False))
    return {rank.replace("10", "T") + suit.translate(LETTERS) for rank, suit in found}


def leaks(text, record):
    """The cards in a first deal, as it was sent, that some seat had not yet seen in that place."""
    sent = json.loads(text)
    found = cards_in({**sent, "scenes": []})
    first_deal = [each for each in moments(record, 1) if each.table.deal_number == 1]
    for scene, moment in zip(sent["scenes"], first_deal, strict=True):
        public = [event for event in moment.table.events if not event.seen_by]
        found |= cards_in(scene) - {card for event in public for card in event.cards}
        for seat, (drawn, hand) in enumerate(zip(scene["seats"], moment.hands, strict=True)):
            # A twin of a card that was seen elsewhere is still hidden, and so is a card's place.
            its = [e for e in public if e.seat == seat or e.kind is EventKind.EXCHANGE]
            shown = Counter(c for e in its if e.kind is not EventKind.PLAY for c in e.cards)
            faces = [card for card in drawn["hand"] if card]
            found |= set(Counter(faces) - (shown & Counter(hand)))
            if drawn["hand"] != [None] * (len(hand) - len(faces)) + faces:
                found |= set(faces)
    return found


@pytest.mark.parametrize("game", GAMES)
async def test_the_live_table_is_sent_only_what_every_seat_can_see(site, stage, game):
    played = await Staged.begin(stage, game, deals=1)
    await played.deal()
    match = f"/matches/{played.id}"
    live = site.get(f"/api{match}/live/1/1").text
    around = [site.get(way + match + end).text for way in ("", "/api") for end in ("", "/live")]
    with site.events(f"{match}/live") as events:
        around.append(json.dumps(next(events)))
    assert site.get(f"/api{match}/replay/1/1").status == site.get(f"{match}/record").status == 404

    await played.finish()
    record = read_record(site.get(f"{match}/record").text, "the download").record
    assert cards_in(json.loads(live))
    assert not leaks(live, record)
    assert not leaks(site.get(f"/api{match}/live/1/1").text, record)
    for text in (live, *around):
        assert record.dealing.secret not in text
        assert not cards_in(re.sub(r'(?s)<svg class="pack".*</svg>', "", text)) or text is live

    opened = site.get(f"/api{match}/replay/1/1").text
    assert leaks(opened, record)
    hands = [tuple(seat["hand"]) for seat in json.loads(opened)["scenes"][0]["seats"]]
    assert hands == list(next(moments(record, 1)).hands)


async def test_a_fault_is_shown_in_the_replay_alone_since_its_reason_names_cards(site, stage):
    played = await Staged.begin(stage, "two-handed", deals=1)
    await played.deal(lambda game: "bid 250")
    live = site.get(f"/api/matches/{played.id}/live/1/1").text
    await played.finish()
    scenes = site.json(f"/matches/{played.id}/replay/1/1")["scenes"]
    first = site.json(f"/matches/{played.id}")["faults"][0]
    assert cards_in(first["reason"])
    assert first["reason"] in scenes[first["move"]]["fault"]
    assert "must play" not in live
    assert "limit of faults" in json.loads(live)["scenes"][-1]["verdict"]


async def test_a_watcher_goes_on_through_a_resumption_to_the_end(site, stage, monkeypatch):
    monkeypatch.setattr(stored, "_STEPS_AT_ONCE", 1)
    played, seen = await Staged.begin(stage, "three-handed"), []
    address = f"/matches/{played.id}/live"
    assert site.json(address)["latest"] is None
    await played.deal()
    await played.resume()
    await played.deal()
    while not played.match.over:
        game = await played.deal()
        spot = [played.match.present.number, game.deals]
        assert site.json(address)["latest"] == spot
        sides = site.json(f"{address}/{spot[0]}/{spot[1]}")["scenes"][-1]["sides"]
        assert tuple(side["score"] for side in sides) == game.scores
    spot = [1, 1]
    while spot:
        seen.append(spot)
        spot = site.json(f"{address}/{spot[0]}/{spot[1]}")["after"]
    assert seen == [[game, deal] for game in (1, 2, 3) for deal in (1, 2)]
    assert [match["id"] for match in site.json("/live")["finished"]] == [played.id]


async def test_mirrored_games_are_held_back_until_their_cards_are_done_with(stage):
    await stage.upload(["ann", "bob"])
    await stage.runner()
    played = await Staged.begin(stage, deals=1, settings=MIRRORED, games=4)
    watched = None

    async def latest_after_a_deal():
        nonlocal watched
        await played.deal()
        watched = await watching.follow(stage.store, played.id, watched)
        return watched.latest

    assert await latest_after_a_deal() is None
    await played.resume()
    assert [await latest_after_a_deal() for _ in range(3)] == [None, (2, 1), (2, 1)]
    assert [deal.attempt for game in watched.record.games for deal in game.deals] == [2, 2]


@pytest.mark.parametrize("seating", ["house", "mixed"])
async def test_each_seat_has_the_name_of_the_bot_in_it(site, stage, seating):
    await stage.register(["greedy"])
    settings = leagues_pb2.LeagueSettings(seating=f"SEATING_{seating.upper()}")
    if seating == "house":
        settings.house = "greedy"
    names = ["ann", "bob", "cy", "di"][: 2 if seating == "house" else 4]
    played = await Staged.begin(stage, names=names, deals=1, settings=settings)
    await played.finish()
    record = played.match.end()
    assert sorted(site.json(f"/matches/{played.id}")["match"]["bots"]) == names
    assert tuple(site.json(f"/matches/{played.id}/live/2/1")["names"]) == record.names(2)


async def test_a_match_with_nothing_to_replay_says_why(site, stage):
    played = await Staged.begin(stage)
    await played.deal()
    assert "secret until the match ends" in site.get(f"/matches/{played.id}").text
    for spot in ("0/0", "1/2", "2/1", "1/" + "9" * 5000):
        assert site.get(f"/api/matches/{played.id}/live/{spot}").status == 404
    await played.opened.set_aside("it kept failing")
    assert "was set aside" in site.get(f"/matches/{played.id}").text
    assert site.get(f"/api/matches/{played.id}/replay/1/1").status == 404


async def test_a_void_match_and_a_cancelled_one_say_so(site, stage):
    void, cancelled = await Staged.begin(stage), await Staged.begin(stage, "standard")
    await void.finish()
    assert site.json(f"/matches/{void.id}")["match"]["state"] == "finished"
    await rulings.void(stage.store, void.id, "a test")
    assert "counts for nothing" in site.get(f"/matches/{void.id}").text
    await cancelled.deal()
    await stage.store.matches.release(cancelled.lease)
    await rulings.cancel(stage.store, cancelled.match.terms.season)
    assert "was cancelled" in site.get(f"/matches/{cancelled.id}").text
    assert site.get(f"/api/matches/{cancelled.id}/replay/1/1").status == 404


async def test_a_record_is_shown_with_the_names_that_its_bots_now_have(stage):
    played = await Staged.begin(stage, names=["a.n", "bob"])
    await played.deal(lambda game: "what?" if game.seat % 2 == 0 else game.legal[0])
    record = played.match.end()
    assert "a.n" in record.games[0].forfeit
    shown = with_names(record, [r"erased \1", "bob"])
    assert "a.n" not in repr(shown)
    assert len(list(moments(shown, 1))) == len(list(moments(record, 1)))


async def test_deals_asked_for_in_any_order_are_those_of_the_whole_game(stage):
    played = await Staged.begin(stage, deals=4)
    await played.finish()
    record, game = played.match.end(), DealByDeal(1)
    whole = list(moments(record, 1))
    for deal in (1, 3, 4, 4, 2):
        expected = [each for each in whole if each.table.deal_number == deal]
        assert expected
        assert game.moments(record, deal) == expected


async def test_between_rounds_a_deal_needs_a_new_read_only_if_the_last_lacks_it(stage, store):
    played, shared = await Staged.begin(stage, deals=3), Site(store, None, 0, lambda: False)
    visit = Visit(shared, Scope(tuple(await store.leagues.all()), False), {}, {}, None)
    shared.pace.resting = 3600
    await played.deal()
    first = await visit.match(played.id)
    await played.deal()
    assert await visit.match(played.id, for_deal=watching.Spot(1, 1)) is first
    assert (await visit.match(played.id, for_deal=watching.Spot(1, 2))).latest == (1, 2)
