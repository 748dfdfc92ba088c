"""A person against bots, by plain forms. Uploads really play in workers/runner/test_practice.py."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count
from random import Random
from types import SimpleNamespace

import pytest

from arena.dashboard import practice
from arena.limits import limits
from arena.rules import GAMES, Game, visible
from arena.rules import game as rules_game
from arena.rules.view import offered_moves
from arena.service import bots, leagues
from arena.service.access import identify
from arena.service.people import owners
from arena.service.practice import tables
from arena.service.practice.game import PracticeGame
from tests.dashboard.seated import Seated, offered, refusal
from tests.dashboard.site import text_of
from tests.service.classroom import Classroom
from tests.service.stage import upload


@pytest.fixture(autouse=True)
def short_games(monkeypatch):
    """Of two deals, with the same cards in every run, and no limit on how fast a test may be."""
    numbers = count(1)
    made = SimpleNamespace(token_hex=lambda size: f"{next(numbers):0{2 * size}x}")
    monkeypatch.setattr(tables, "secrets", made)
    monkeypatch.setattr(practice, "game_named", lambda name: replace(GAMES[name], max_deals=2))
    monkeypatch.setitem(vars(limits()), "calls_per_second", 10_000)


def another_pack(rules, pack, moves, rng):
    """One with some cards exchanged, by which seat 0 would have seen just the same so far."""

    def played(cards):
        (game := Game(rules)).deal(cards)
        for move in moves:
            if move not in game.legal:
                return None, None
            game.apply(move)
        hidden = [game.hand(seat) for seat in range(rules.seats)], game.talon
        return (visible(game.events, 0), game.view(0).legal), hidden

    seen, hidden = played(pack)
    for _ in range(60):
        first, second = rng.sample(range(len(pack)), 2)
        other = list(pack)
        other[first], other[second] = pack[second], pack[first]
        if played(other)[0] == seen:
            pack = other
    return pack if played(pack)[1] != hidden else None


@pytest.mark.long
@pytest.mark.parametrize(("name", "bids"), [*((name, True) for name in GAMES), ("standard", False)])
async def test_a_deal_offers_just_the_legal_moves_and_depends_on_no_hidden_card(
    name, bids, site, store, monkeypatch
):
    person = Seated(site, name) if bids else Seated(site, name, "sample:counter", partner="greedy")
    rng, compared = Random(name), 0
    page = person.look()
    for step in count():
        game = await PracticeGame.read(store, person.id)
        if not (view := game.timed.game.view(0)).legal:
            break
        assert set(offered(page)) == set(offered_moves(view))
        moves = [turn.move for turn in game.turns]
        if step % 3 == 0 and (pack := another_pack(view.rules, game.timed.game.pack, moves, rng)):
            data, compared = site.json(person.address), compared + 1
            with monkeypatch.context() as patch:
                stacked = SimpleNamespace(shuffled=lambda _, pack=pack: pack)
                patch.setattr(rules_game, "Chance", lambda _, stacked=stacked: stacked)
                assert (person.look(), site.json(person.address)) == (page, data)
        assert game.setup.secret not in page
        page = person.step(page, rng, bids)
    assert compared >= 2
    if not bids:  # The opponents have passed cards, which another pack would leave the same.
        assert set(re.findall(r"passed (.{1,6}) across", page)) == {"a card"}
    for secret in (f"{person.address}/replay", f"/api/matches/practice-{person.id}/replay/1/1"):
        assert site.get(secret).status == (200 if game.over else 404)


@pytest.mark.long
async def test_a_whole_game_ends_in_a_replay_and_counts_for_nothing(site, store, redis_server):
    before = set(redis_server.client.keys())
    person, rng = Seated(site, "single-pack", "sample:random"), Random(1)
    page, seen = person.look(), set()
    while moves := offered(page):
        seen.update(move.split()[0] for move in moves)
        assert moves != ["decline"]
        page = person.step(page, rng)
    assert {"play", "meld", "deal"} <= seen
    scores = [side["score"] for side in person.data()["frames"][-1]["sides"]]
    assert person.data()["verdict"] == ("You won" if scores[0] > scores[1] else "You lost")
    assert "You v random" in text_of(site.get(f"{person.address}/replay"))
    replayed = site.json(f"/matches/practice-{person.id}/replay/1/2")["scenes"]
    assert all(replayed[0]["seats"][1]["hand"])
    assert [side["score"] for side in replayed[-1]["sides"]] == scores
    made = set(redis_server.client.keys()) - before
    assert all(
        key.startswith("arena:practice:") and redis_server.client.ttl(key) > 0 for key in made
    )


async def test_a_move_sent_twice_or_from_a_stale_window_is_made_at_most_once(site, store):
    person = Seated(site, "two-handed")
    first, *_, last = offered(page := person.look())
    turn = person.data()["turn"]
    with ThreadPoolExecutor() as threads:
        assert [each.status for each in threads.map(person.send, [page] * 4, [first] * 4)] == [
            303
        ] * 4
    assert len(await store.practice.turns(person.id)) == turn + 1
    now = person.look()
    status, reason = refusal(person.send(page, last))
    assert (status, "has moved on" in reason, person.look()) == (409, True, now)


@pytest.mark.parametrize("moves", [[], ["claim"], ["deal"], ["resign"], ["bid 250"], ["\0"]])
async def test_a_move_that_was_not_offered_is_refused_and_is_no_fault(site, moves):
    page = (person := Seated(site, "two-handed")).look()
    assert refusal(person.send(page, *moves)) == (400, "That is not one of your moves.")
    assert person.look() == page


async def test_cards_are_passed_together_and_a_refusal_keeps_those_that_were_chosen(site):
    page = (person := Seated(site, "standard")).look()
    while not offered(page)[0].startswith("give"):
        page = person.step(page, Random(1))
    hand = offered(page)
    refused = site.get(
        f"{person.address}/move", form={"turn": person.data()["turn"], "move2": hand[1]}
    )
    assert refusal(refused) == (400, "Choose 4 cards to pass, not 1.")
    assert re.findall(r'name="(move\d+)" [^>]* checked', refused.text) == ["move2"]
    assert person.send(page, *[hand[0]] * 4).status == 400
    hinted = person.look(f"?hint={person.data()['turn']}")
    chosen = re.findall(r'value="(give ..)" checked', hinted)
    assert (len(chosen), person.send(page, *chosen).status) == (4, 303)
    assert len(person.data()["frames"][-1]["seats"][0]["hand"]) == 12


async def test_a_hint_comes_on_request_for_one_turn_and_makes_no_move(site):
    before = (person := Seated(site, "two-handed")).data()
    hinted = person.data(f"?hint={before['turn']}")
    [move] = hinted["question"]["hint"]
    assert (before["question"]["hint"], hinted["turn"]) == ([], before["turn"])
    assert person.send(person.look(), move).status == 303
    assert person.data(f"?hint={before['turn']}")["question"]["hint"] == []


async def test_a_game_outlives_the_dashboard(site, fresh_site, clock):
    page = (person := Seated(site)).look()
    person.site = fresh_site(clock)
    assert person.look() == page


async def test_resigning_or_staying_away_ends_a_game_and_frees_its_table(site, clock, organiser):
    people = [Seated(site, token=organiser) for _ in range(limits().practice_games)]
    status, reason = refusal(Seated(site, token=organiser).seating)
    assert (status, reason) == (413, "You have 5 games in play: finish or resign one.")
    page = people[0].look()
    people[0].resign()
    people[0].resign()
    assert people[0].data()["verdict"] == "You resigned"
    assert people[0].send(page, "pass").status == 409
    assert "You and counter v greedy" in text_of(site.get(f"{people[0].address}/replay", organiser))
    assert site.json(f"{people[0].address}/replay", organiser)["match"]["won"] == [0, 1]
    assert Seated(site, token=organiser).id
    clock.seconds += limits().practice_idle_seconds + 1
    assert people[1].data()["verdict"] == "It was left idle for too long"
    assert [each["over"] for each in site.json("/play", organiser)["tables"]] == [True] * 6
    assert Seated(site, token=organiser).id


async def test_strangers_have_half_of_the_tables_and_only_so_many_ended_games_are_kept(
    site, organiser, monkeypatch, clock
):
    monkeypatch.setitem(vars(limits()), "all_practice_games", 2)
    for _ in range(12):
        clock.seconds += 1
        Seated(site, token=organiser).resign()
    assert len(site.json("/play", organiser)["tables"]) == 11
    assert Seated(site).id
    assert "tables for visitors are taken" in refusal(Seated(site).seating)[1]
    assert Seated(site, token=organiser).id
    assert "All 2 tables are taken" in refusal(Seated(site, token=organiser).seating)[1]


async def test_a_game_is_for_the_person_who_began_it(site, store, organiser):
    person = Seated(site, token=(await owners.create(store, "ann"))[1])
    person.resign()
    for path in (
        person.address,
        f"{person.address}/replay",
        f"/matches/practice-{person.id}/replay/1/1",
    ):
        statuses = [site.get(f"/api{path}", each).status for each in (person.token, organiser, "")]
        assert statuses == [200, 404, 401]


async def test_an_upload_is_open_to_others_only_while_its_owner_allows_it(site, stage, store):
    ann, bob = [(await owners.create(store, name))[1] for name in ("ann", "bob")]
    await bots.register(store, "ada", owner=(await identify(store, ann)).owner)
    await leagues.create(store, "public", GAMES["two-handed"], None)
    await store.leagues.enter(await store.leagues.named("public"), [await id_of(store, "ada")])

    def why_not(token, game="two-handed"):
        return refusal(Seated(site, game, "bot:ada", token).seating)[1]

    assert "arena play you" in why_not(ann)
    await upload(store, await id_of(store, "ada"), games=("two-handed",))
    assert "No runner" in why_not(ann)
    await stage.runner()
    assert "plays only two-handed" in why_not(ann, "standard")
    assert Seated(site, "two-handed", "bot:ada", ann).id
    assert ("does not let others" in why_not(bob), opponents(site, bob)) == (True, [])

    site.get("/play/bots/ada/allow", ann, {"allowed": "yes"})
    assert (opponents(site, bob), opponents(site, "")) == (["ada"], [])
    assert "Anybody who can see ada may" in text_of(site.get("/my/bots/ada", ann))
    assert "Sign in" in why_not("")
    guest = Seated(site, "two-handed", "bot:ada", bob)
    site.get("/play/bots/ada/allow", ann, {"allowed": ""})
    assert "does not let others" in refusal(guest.send('data-turn="0"', "play AS"))[1]
    guest.resign()


async def test_a_courses_baselines_and_bots_are_for_that_course_alone(site, stage, store, tmp_path):
    room = await Classroom(stage, tmp_path / "uploads", "ai").open(Ada="", Bo="")
    await room.assign(seconds=3600)
    await room.submit("Ada")
    await stage.runner()
    outsider, adas = (await owners.create(store, "ann"))[1], await room.bot("Ada")
    assert opponents(site, room.tokens["Bo"]) == ["ai-work-easy"]
    await tables.allow(store, adas, True)
    assert set(opponents(site, room.tokens["Bo"])) == {"ai-work-easy", adas.name}
    assert opponents(site, outsider) == []
    for name in ("ai-work-easy", adas.name):
        assert Seated(site, opponent=f"bot:{name}", token=room.tokens["Bo"]).id
        assert Seated(site, opponent=f"bot:{name}", token=outsider).seating.status == 404


async def id_of(store, name):
    return (await store.bots.named(name)).id


def opponents(site, token):
    return [each["name"] for each in site.json("/play", token)["uploads"]]
