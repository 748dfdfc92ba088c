"""Games other than Pinochle: their pages, their replays, and what a spectator is not sent."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.dashboard import pictures
from arena.games import isolation, registry
from arena.games.running import RunningGame
from arena.match.playback import stills
from tests.dashboard.site import Staged, pages_of
from tests.service.stage import MIRRORED

pytestmark = pytest.mark.usefixtures("installed_games")


@pytest.fixture
def site(fresh_site, store, clock):
    """One that is never a beat behind."""
    return fresh_site(clock, beat=0)


@pytest.fixture
def steps(monkeypatch):
    """Those that isolated games are asked to make."""
    made, step = [], isolation.IsolatedGame.step
    monkeypatch.setattr(
        isolation.IsolatedGame, "step", lambda game, each: made.append(each) or step(game, each)
    )
    return made


def first_legal(game):
    return game.legal[0]


def raising_the_bid(game):
    return next((move for move in game.legal if move != "liar"), "liar")


def scenes_of(site, match, way, game=1):
    spot, scenes = [game, 1], []
    while spot and spot[0] == game:
        part = site.json(f"/matches/{match}/{way}/{spot[0]}/{spot[1]}")
        assert part["first"] == len(scenes)
        spot, scenes = part["after"], scenes + part["scenes"]
    assert part["moves"] == len(scenes) - 1
    return scenes


def all_that_is_sent(site, match):
    paths = [f"{way}/matches/{match}{end}" for way in ("", "/api") for end in ("", "/live")]
    paths += [f"/api/matches/{match}/{way}/1/{n}" for way in ("live", "replay") for n in (1, 2, 3)]
    paths += ["/", "/live", "/api/live", f"/matches/{match}/record"]
    with site.events(f"/matches/{match}/live") as events:
        return json.dumps(next(events)) + "".join(site.get(path).text for path in paths)


async def test_every_page_shows_the_league_with_no_word_of_cards(site, stage, monkeypatch):
    played = await Staged.begin(stage, "liars-dice(dice=2)", league="dice")
    await played.finish()
    await stage.work()
    monkeypatch.setattr(RunningGame, "_calling", None)  # No game's code may run in this process.
    match = f"/matches/{played.id}"
    paths = [*pages_of("dice", played.match.terms.season, "ann"), "/live", match, f"{match}/live"]
    for path in paths:
        response = site.get(path)
        assert (response.status, site.get(f"/api{path}").status) == (200, 200)
        assert not any(word in response.text for word in (" deal", "Deal", " hands", "Bids"))
    assert site.json("/leagues/dice")["rules"]["Option dice"] == "2"
    assert "Pinochle" not in site.get("/bots/ann/badge.svg?league=dice").text
    assert "won by" in scenes_of(site, played.id, "replay")[-1]["verdict"]


async def test_a_spectator_is_sent_no_hidden_move_no_hand_and_no_fault(site, stage):
    played, answers = await Staged.begin(stage, "openspiel:spades", games=1), ["my secret"]
    for _ in range(3):
        await played.deal(lambda game: answers.pop() if answers else game.legal[-1])
    sent, live = all_that_is_sent(site, played.id), scenes_of(site, played.id, "live")
    await played.finish()
    record, replay = played.match.end(), scenes_of(site, played.id, "replay")
    moves = [move for deal in record.games[0].deals for move in deal.each_move()]
    assert len(live) == 25
    assert {line.split()[-1] for scene in live for line in scene["lines"]} == {"moved"}
    assert {tuple(scene["scores"]) for scene in live} == {()}
    assert scenes_of(site, played.id, "live")[:25] == live
    cards = [f": {move}" for move in moves[4:24]]
    for secret in ("my secret", replay[0]["text"].splitlines()[1].strip(), *cards):
        assert secret not in sent
        assert secret in json.dumps(replay, ensure_ascii=False)
    assert record.dealing.secret not in sent


async def test_a_spectator_is_sent_public_events_and_the_public_picture(site, stage):
    played = await Staged.begin(stage, "liars-dice")
    await played.deal(raising_the_bid)
    scene = scenes_of(site, played.id, "live")[-1]
    assert (scene["text"], scene["to_move"]) == ("The bid is 2x2.", 0)
    assert scene["lines"][0].endswith(": bid 2x2")
    while not played.match.present.game.over:
        await played.deal(first_legal)
    assert "Your dice" not in all_that_is_sent(site, played.id)
    assert sorted(scenes_of(site, played.id, "live")[-1]["scores"]) == [-1, 1]
    await played.finish()
    assert scenes_of(site, played.id, "replay")[0]["text"].count("Your dice") == 2


async def test_nothing_of_a_mirrored_set_is_sent_until_it_is_whole(site, stage):
    await stage.upload(["ann", "bob"], games=["*"])
    await stage.runner()
    played = await Staged.begin(stage, "liars-dice", settings=MIRRORED, games=4)
    before = all_that_is_sent(site, played.id)
    for choose in (raising_the_bid, first_legal, raising_the_bid):
        await played.deal(choose)
        assert all_that_is_sent(site, played.id) == before
    await played.deal(first_legal)
    assert len(scenes_of(site, played.id, "live", game=2)) == 10


async def test_a_game_that_starts_again_is_not_shown_from_its_first_attempt(site, stage):
    played = await Staged.begin(stage, "liars-dice")
    await played.deal(raising_the_bid)
    assert len(scenes_of(site, played.id, "live")) == 9
    await played.resume()
    await played.deal(lambda game: game.legal[-1])
    assert scenes_of(site, played.id, "live")[1]["text"] == "The bid is 6x6."


async def test_each_move_of_a_long_game_is_made_once_in_whatever_order_it_is_seen(
    site, stage, steps
):
    played = await Staged.begin(stage, "openspiel:go(board_size=9)", league="go", games=1)
    await played.finish()
    game = (record := played.match.end()).games[0]
    assert game.moves() > 80
    steps.clear()
    for part in range(len(game.deals), 0, -1):
        assert len(site.get(f"/api/matches/{played.id}/replay/1/{part}").text) < 10_000
    shown = [scene["text"] for scene in scenes_of(site, played.id, "replay")]
    assert shown == [still.picture.text for still in stills(record, 1)]
    assert len(steps) == game.moves() + len(game.deals)


async def test_a_game_too_large_to_keep_is_played_again(site, stage, steps, monkeypatch):
    monkeypatch.setattr(pictures, "_KEPT_BYTES", 1)
    played = await Staged.begin(stage, "flawed", games=1)
    await played.finish()
    steps.clear()
    assert scenes_of(site, played.id, "replay") == scenes_of(site, played.id, "replay")
    assert len(steps) == 2 * (20 + 3)


async def test_a_fault_and_a_forfeit_are_at_their_moves_of_the_game(site, stage):
    played = await Staged.begin(stage, "flawed", games=1)
    played.opened.given_back_ms = 1500
    await played.deal()
    await played.deal(lambda game: "pass" if game.seat == 0 else "take 1")
    faults, scenes = (
        site.json(f"/matches/{played.id}")["faults"],
        scenes_of(site, played.id, "replay"),
    )
    assert [fault["move"] for fault in faults] == [9, 11, 13]
    assert [move for move, scene in enumerate(scenes) if "fault" in scene] == [9, 11, 13]
    assert (scenes[-1]["to_move"], scenes[-1]["lines"]) == (None, [])
    assert "limit of faults" in scenes[-1]["verdict"]
    assert scenes_of(site, played.id, "live")[-1]["lines"] == []
    page = site.get(f"/matches/{played.id}").text
    assert ">Game 1, move 11<" in page
    assert "stalled for 1.5 s" in page


@pytest.mark.parametrize("in_a_part", [False, True])
async def test_a_game_that_was_broken_off_ends_with_its_verdict(site, stage, in_a_part):
    played = await Staged.begin(stage, "flawed", games=1)
    await played.deal()
    assert "verdict" not in scenes_of(site, played.id, "live")[-1]
    if in_a_part:
        played.match.present.deal()
    await played.opened.finish(*played.opened.outcome(played.match, stage.clock(), [0], "it left"))
    last = scenes_of(site, played.id, "live")[-1]
    assert ("it left" in last["verdict"], last["to_move"]) == (True, None)


@pytest.fixture
def spoil(monkeypatch):
    """Has `flawed` take a flaw from its eleventh move, as a new release of its package might."""

    def with_flaw(flaw):
        start = isolation.IsolatedGame.__init__
        flawed = registry.find_game(f"flawed(flaw={flaw})")
        monkeypatch.setattr(
            isolation.IsolatedGame,
            "__init__",
            lambda game, spec: start(game, flawed if spec.kind == "flawed" else spec),
        )

    return with_flaw


def refusal(site, path):
    response = site.get(f"/api/matches/{path}")
    assert response.status == 424
    return json.loads(response.text)["error"]


@pytest.mark.parametrize(
    ("flaw", "reason"), [("raise", "no such pile"), ("random", "does not play as the record says")]
)
async def test_a_game_that_fails_says_so_and_says_why_only_in_a_replay(
    site, stage, spoil, flaw, reason
):
    played = await Staged.begin(stage, "flawed", games=1)
    await played.finish()
    spoil(flaw)
    assert reason in refusal(site, f"{played.id}/replay/1/3")
    assert refusal(site, f"{played.id}/live/1/2").endswith("the code of flawed failed here.")
    assert site.json(f"/matches/{played.id}/replay/1/1")["scenes"]


async def test_a_game_that_hangs_is_waited_for_once_and_holds_up_no_other_page(
    site, stage, spoil, steps, monkeypatch
):
    stuck, other = await Staged.begin(stage, "flawed"), await Staged.begin(stage, "liars-dice")
    for played in (stuck, other):
        await played.finish()
        site.json(f"/matches/{played.id}/live/1/1")
    spoil("hang")
    monkeypatch.setattr(isolation, "HANG_SECONDS", 3)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(refusal, site, f"{stuck.id}/replay/1/2")
        assert scenes_of(site, other.id, "replay")
        assert not waiting.done()
        assert "hung for 3 s" in waiting.result()
    steps.clear()
    assert "hung for 3 s" in refusal(site, f"{stuck.id}/replay/1/3")
    assert not steps


async def test_a_game_that_is_not_installed_says_so_and_its_other_pages_work(
    site, stage, monkeypatch
):
    played = await Staged.begin(stage, "flawed")
    await played.finish()
    monkeypatch.delenv("PYTHONPATH")
    monkeypatch.setitem(isolation._idle, "flawed", [])
    monkeypatch.delitem(registry.installed(), "flawed")
    assert "package for flawed is not installed" in refusal(site, f"{played.id}/live/1/1")
    for path in (*pages_of("flawed", played.match.terms.season, "ann"), f"/matches/{played.id}"):
        assert site.get(path).status == 200
