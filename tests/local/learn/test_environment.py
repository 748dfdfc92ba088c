import copy
import pickle
import re
import subprocess
import sys
import tomllib
import warnings
from pathlib import Path
from random import Random

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

from arena.errors import ArenaError, InvalidInput
from arena.local.learn import env, vector_env
from arena.match import Dealing
from arena.rules import GAMES, EventKind, Game
from tests.local.learn.episodes import play_episode, sensibly
from tests.rules.positions import house, shuffled
from tests.rules.test_hidden_cards import reshuffled, revealed

with warnings.catch_warnings():
    # Under pytest, PettingZoo's tests import one of its own games in a way that it deprecates.
    warnings.simplefilter("ignore", DeprecationWarning)
    from pettingzoo import test as pettingzoo_tests


def started(game, seed=1, **options):
    table = env(game, **options)
    table.reset(seed=seed)
    return table


@pytest.mark.filterwarnings("error::UserWarning", "error::DeprecationWarning")
@pytest.mark.parametrize("options", [{}, {"episode": "deal", "reward": "points"}], ids=str)
@pytest.mark.parametrize("name", GAMES)
def test_pettingzoos_own_tests_pass_without_a_warning(name, options):
    pettingzoo_tests.api_test(env(name, **options), num_cycles=60)
    pettingzoo_tests.seed_test(lambda: env(name, **options), num_cycles=30)


@pytest.mark.filterwarnings("error::UserWarning", "error::DeprecationWarning")
def test_they_pass_for_a_file_of_house_rules(tmp_path):
    file = tmp_path / "friday.toml"
    file.write_text('base = "standard"\nmax_bid = 400\nall_pass = "redeal"\n', "utf-16")
    table = env(file)
    assert table.encoding.moves[-1] == "bid 400"
    pettingzoo_tests.api_test(table, num_cycles=100)


def test_a_seed_fixes_a_series_of_different_episodes():
    def series(table, seed):
        hands = []
        for each in (seed, None, None):
            table.reset(seed=each)
            hands.append(table.view("seat_0").hand)
        return hands

    table = env()
    first = series(table, 0)
    assert series(table, 0) == series(env(), 0) == first
    assert len({*first, *series(table, 1), *series(env(), None), *series(env(), None)}) == 12


@pytest.mark.parametrize(
    ("name", "paid"),
    [("partnership", [-1, -1, 1, 1]), ("single-pack", [-1, 1]), ("three-handed", [-1, 0, 1])],
)
def test_a_game_pays_by_place_and_by_points_it_pays_the_lead(name, paid):
    rules = house(name, max_deals=2)
    by_wins, by_points = started(rules), started(rules, reward="points")
    _, wins = play_episode(by_wins, Random(1))
    _, points = play_episode(by_points, Random(1))
    last = by_wins.view("seat_0")
    scores = [last.events[-1].scores[rules.side_of(seat)] for seat in range(rules.seats)]
    assert last.deal_number == 2
    assert [win for _, win in sorted(zip(scores, wins, strict=True))] == paid
    for score, got in zip(scores, points, strict=True):
        others = (sum(last.events[-1].scores) - score) / (rules.sides - 1)
        assert got == pytest.approx((score - others) / rules.target)


def test_an_episode_may_be_one_deal_and_the_higher_score_wins_it():
    table = started("two-handed", episode="deal")
    _, returns = play_episode(table, Random(1))
    last = table.view("seat_0")
    assert (last.deal_number, last.hand) == (1, ())
    first, second = last.events[-1].scores
    assert returns == ([1, -1] if first > second else [-1, 1])


@pytest.mark.parametrize("episode", ["game", "deal"])
@pytest.mark.parametrize("reward", ["wins", "points"])
def test_a_false_claim_never_pays(episode, reward):
    table = started("two-handed", episode=episode, reward=reward)
    table.step(table.encoding.action("claim"))
    assert all(table.terminations.values())
    assert table.rewards == pytest.approx({"seat_0": 1, "seat_1": -1}, abs=0.02)


def test_an_illegal_action_ends_the_episode_and_costs_its_agent_alone():
    table = started("partnership")
    table.step(table.encoding.action("play AS"))
    assert play_episode(table, Random(1)) == ([], [0, -1, 0, 0])
    table.reset()
    with pytest.raises(AssertionError, match="not in action space"):
        table.step(-1)
    with pytest.raises(InvalidInput, match="seat 1 answered 'play AS' but must pass"):
        table.unwrapped.step(0)


def compare_twins(rules, seed, monkeypatch):
    """Make the same moves from two packs for as long as one seat could not tell them apart."""
    rng = Random(seed)
    seat, pack = rng.randrange(rules.seats), shuffled(rules, rng)
    tables, games = [], []
    for each in (pack, reshuffled(rules, pack, seat, rng)):
        monkeypatch.setattr(Dealing, "shuffle", lambda *_, each=each: each)
        tables.append(started(rules, episode="deal"))
        games.append(Game(rules))
        games[-1].deal(each)
    turns = 0
    while revealed(games[0], seat) == revealed(games[1], seat) and games[0].seat is not None:
        shown = [(table.observe(f"seat_{seat}"), table.agent_selection) for table in tables]
        assert data_equivalence(*shown, exact=True), "the observation leaks"
        turns += 1
        action = sensibly(tables[0], tables[0].agent_selection, rng)
        if (move := tables[0].encoding.move(action)) not in games[1].legal:
            break
        for table, game in zip(tables, games, strict=True):
            table.step(action)
            game.apply(move)
    return turns


@pytest.mark.long
@pytest.mark.parametrize("name", GAMES)
def test_no_observation_depends_on_a_hidden_card(name, monkeypatch):
    turns = [compare_twins(GAMES[name], seed, monkeypatch) for seed in range(25)]
    assert max(turns) > len(GAMES[name].pack) / 3, "no comparison reached far into the play"


def test_the_comparison_catches_a_private_event_that_is_shown(monkeypatch):
    def leaky(events, seat):
        return [e for e in events if not e.seen_by or seat in e.seen_by or e.kind is EventKind.DRAW]

    monkeypatch.setattr("arena.rules.game.visible", leaky)
    with pytest.raises(AssertionError, match="the observation leaks"):
        [compare_twins(GAMES["two-handed"], seed, monkeypatch) for seed in range(15)]


def test_cards_passed_between_partners_are_shown_to_them_alone():
    def shown_after_giving(place):
        table = started("standard")
        for move in ("bid 250", "pass", "pass", "pass", "trump S"):
            table.step(table.encoding.action(move))
        table.step(table.encoding.action(table.view("seat_3").legal[place]))
        return [table.observe(agent)["observation"].tobytes() for agent in table.agents]

    pairs = zip(shown_after_giving(0), shown_after_giving(1), strict=True)
    assert [one == other for one, other in pairs] == [True, False, True, False]


@pytest.mark.parametrize("name", ["standard", "two-handed"])
def test_the_state_is_every_seats_observation_and_then_the_talon_in_order(name):
    rules, table, rng = GAMES[name], started(name), Random(1)
    pack = Dealing.from_seed(1, 2).shuffle(rules.pack, 1, 1, 1)
    (game := Game(rules)).deal(pack)
    while game.seat is not None:
        state, size = table.state(), table.encoding.size
        assert state in table.state_space
        seats, talon = np.split(state, [rules.seats * size])
        for seat, row in enumerate(seats.reshape(-1, size)):
            assert (row == table.encoding.observe(game.view(seat))).all()
        places = np.flatnonzero(talon) % len(table.encoding.cards)
        assert tuple(table.encoding.cards[place] for place in places) == game.talon
        table.step(action := sensibly(table, table.agent_selection, rng))
        game.apply(table.encoding.move(action))


@pytest.mark.parametrize("use", [lambda table: table.last(), lambda table: table.step(0)])
def test_use_before_a_reset_is_named(use):
    with pytest.raises((AttributeError, AssertionError), match=r"before reset|reset\(\) needs"):
        use(env())


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda table: pickle.loads(pickle.dumps(table))])
def test_a_copy_plays_on_as_the_original_does(clone):
    table = started("single-pack", episode="deal")
    table.step(sensibly(table, "seat_1", Random(1)))
    twin = clone(table)
    assert play_episode(twin, Random(1)) == play_episode(table, Random(1))


def test_the_render_shows_the_selected_agents_cards_and_no_others():
    table = started("partnership", render_mode="ansi")
    table.step(table.encoding.action("bid 300"))
    assert table.render().splitlines() == [
        "deal   1 of partnership, to 1500",
        "scores 0 0",
        "bid    300",
        "agent  seat_2 (bid)",
        f"hand   {' '.join(table.view('seat_2').hand)}",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"game": "two-hand"}, "did you mean 'two-handed'"),
        ({"episode": "match"}, "episode must be 'game' or 'deal', not 'match'"),
        ({"reward": "win"}, "reward must be 'wins' or 'points'"),
        ({"render_mode": "human"}, "render_mode must be 'ansi' or None"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(ArenaError, match=message):
        env(**options)


@pytest.mark.parametrize(
    ("missing", "printed"), [(["numpy"], ""), (["gymnasium", "pettingzoo"], "play AS\n")]
)
def test_only_the_environment_needs_pettingzoo_and_a_missing_extra_is_named(missing, printed):
    program = (
        f"import sys; sys.modules.update(dict.fromkeys({missing}))\n"
        "from arena.local.learn import Encoding, PolicyBot, env\n"
        "print(Encoding('standard').move(0)); env()"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout == printed
    assert f"{missing[0]} is not installed: it comes with the extra 'learn'" in done.stderr


def test_the_hint_names_just_the_extras_packages_so_that_it_needs_no_checkout(monkeypatch):
    project = tomllib.loads((Path(__file__).parents[3] / "pyproject.toml").read_text("utf-8"))
    packages = [
        each.partition(">")[0] for each in project["project"]["optional-dependencies"]["learn"]
    ]
    monkeypatch.setitem(sys.modules, "gymnasium.vector", None)
    with pytest.raises(ImportError, match=re.escape(f"`pip install {' '.join(packages)}`")):
        vector_env(num_envs=2)
