"""Uploaded bots on the real stack: `arena up`, its runner, and real sandboxes."""

import json
import shutil
import signal
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from urllib.request import urlopen
from zipfile import ZipFile

import numpy as np
import psutil
import pytest

from arena.files.starter import write_starter
from arena.local.learn import Encoding
from arena.match import unseal, verify
from arena.rules import GAMES
from arena.stack.lifecycle import once_available
from arena.v1.uploads_pb2 import TRIAL_STATE_FAILED, TRIAL_STATE_PASSED
from tests.end_to_end.running_arena import ARENA, RunningArena
from tests.files.uploads.samples import folder
from tests.files.uploads.test_code_digest import PYTHON, disguised
from tests.harness import Part
from tests.programs.sources import PYTHON_LAYOUTS, STARTERS, need_toolchain
from tests.sandbox.bench import working_runtime
from tests.waiting import PATIENCE, eventually, is_alive

pytestmark = pytest.mark.long

BOTS = Path(__file__).with_name("bots")
EXAMPLES = Path(__file__).parents[2] / "examples"
PLAIN = """\
import time
from arena.sdk import Bot

class Plain(Bot):
    games = ["single-pack"]

    def start(self):
        print("sat down")

    def move(self, view):
        time.sleep({pause} * (self.sitting.match != "trial"))
        return view.legal[0]
"""
MOVE_SECONDS = 3
numbers = count(1)


@pytest.fixture(scope="module")
def arena(tmp_path_factory):
    working_runtime()
    small = {"ARENA_SANDBOX_MEMORY_BYTES": str(128 << 20), "ARENA_SANDBOX_SCRATCH_BYTES": "4194304"}
    running = RunningArena(tmp_path_factory.mktemp("uploads"), env=small)
    with running.with_a_short_opening():
        (running.folder / "plain.py").write_text(PLAIN.format(pause=0))
        running.token = running.json("bot", "submit", "plain.py", "--name", "plain")["token"]
        yield running


@pytest.fixture
def client(arena):
    with arena.client() as client:
        yield client


def upload(client, **bots):
    """Submit them all, and see that each passes its trial."""
    sent = [client.submit(path, name).version for name, path in bots.items()]
    for version in sent:

        def ended(sent=version):
            now = client.version(sent.bot, sent.hash)
            return now.state in (TRIAL_STATE_PASSED, TRIAL_STATE_FAILED) and now

        assert not (tried := eventually(ended, "a trial")).failure, tried


def start_season(client, *bots, game="single-pack", games=2, **settings):
    """In a league of its own, whose games have two deals. With no bank, a wrong charge shows."""
    name = f"season {next(numbers)}"
    rules = replace(GAMES[game], name="short", max_deals=2)
    client.create_league(name, rules, **{"move_time": MOVE_SECONDS, "bank": 0} | settings)
    client.join_league(name, bots)
    client.create_season(name, league=name, games=games)
    return name


def finished(client, name):
    """The season's matches, once all have been played."""
    eventually(lambda: (now := client.season(name)).played == now.fixtures, f"the end of {name}")
    assert not client.season(name).set_aside
    return [client.match(each.id) for each in client.matches(name)]


def assert_sound(matches):
    for match in matches:
        assert not match.faults
        assert not match.reason
        assert [game.deals > 0 and not game.forfeit for game in match.games] == [True, True]


def logs_of(client, bot, match, number):
    return eventually(
        lambda: len(logs := client.logs(bot, match=match.id)) == number and logs, "logs"
    )


def test_uploads_of_each_kind_play_a_season_with_a_sample(arena, client, tmp_path):
    learnt, encoding = folder(tmp_path / "learnt", {}), Encoding("single-pack")
    shutil.copy(EXAMPLES / "learning" / "bot.py", learnt)
    np.save(learnt / "weights.npy", np.ones((len(encoding.moves), encoding.size)))
    upload(client, learnt=learnt, program=shutil.copy(BOTS / "program.py", tmp_path / "program"))

    name = start_season(client, "learnt", "program", "greedy")
    assert_sound(finished(client, name))
    ladder = eventually(lambda: len(rungs := client.ladder(name).rungs) == 3 and rungs)
    rungs = {rung.bot: rung for rung in ladder}
    for bot in ("learnt", "program"):
        assert rungs[bot].version == client.versions(bot)[0].label


def test_each_starter_and_a_package_play_a_mirrored_season(arena, client, tmp_path):
    for language in STARTERS:
        need_toolchain(language)
    bots = {name: write_starter(name, tmp_path, name).bot for name in STARTERS}
    bots["package"] = folder(tmp_path / "package", PYTHON_LAYOUTS["src"][0])
    upload(client, **bots)
    name = start_season(client, *bots, admit="uploads", mirrored=True)
    assert_sound(finished(client, name))
    assert set(STARTERS) <= {each.name for each in client.runtime().runtimes[0].languages}
    with urlopen(f"{arena.endpoints['http']}/metrics") as page:
        assert 'arena_moves_total{runner="' in page.read().decode()


def test_an_upload_plays_a_bot_that_is_remote_through_a_referee(arena, client, visitor):
    assert_sound(finished(client, start_season(client, "plain", visitor)))


def test_an_author_sees_two_versions_rated_and_has_them_play_each_other(
    arena, client, visitor, tmp_path
):
    source = PLAIN.format(pause=0).replace('"single-pack"', '"single-pack", "three-handed"')
    bots = folder(
        tmp_path, {f"{w}.py": source.replace("sat down", w).encode() for w in ("old", "new")}
    )
    upload(client, growing=bots / "old.py")
    finished(client, league := start_season(client, "growing", "random"))
    upload(client, growing=bots / "new.py")
    client.create_season(f"{league} again", league=league)
    finished(client, f"{league} again")
    old, new = arena.json("bot", "versions", "growing")
    [rated] = new["ratings"]
    assert (rated["league"], rated["games"], rated["previous"]) == (league, 2, old["label"])
    shown = " ".join(arena.run("bot", "versions", "growing").stdout.split())
    assert f"{new['label']} 2 {rated['elo']:.0f} ± " in shown
    assert shown.endswith("too close to call")

    # With a remote bot in the third seat, a referee has the table in place of the runner.
    client.create_league("for three", replace(GAMES["three-handed"], name="short", max_deals=1))
    client.join_league("for three", ["growing", visitor])
    for where in (("--league", league), ("--league", "for three", visitor)):
        asked = ("--bot", "growing", "--version", "previous", "--wait", *where)
        match = client.match(arena.json("match", "challenge", *asked)["id"])
        assert (match.players[-1].bot, list(match.faults)) == (f"growing@{old['label']}", [])
        record, _ = unseal(client.record(match.id))
        verify(record)
        for log in logs_of(client, "growing", match, 2 * len(match.games)):
            earlier = "@" in record.names(log.game)[log.seat]
            assert log.text == ("old\n" if earlier else "new\n")
    with urlopen(f"{arena.endpoints['http']}/bots/growing") as page:
        assert f"<td><bdi>growing@{old['label']}</bdi>" in page.read().decode()


def test_a_compilers_errors_reach_the_author(arena):
    need_toolchain("c")
    (arena.folder / "typo.c").write_text("int main(void) { return nothing; }")
    done = arena.run("bot", "submit", "typo.c", "--name", "typo", check=False)
    assert "failed its trial: it did not compile" in done.stderr
    assert "typo.c:1" in done.stdout


def test_a_failed_upload_says_why_and_the_old_version_plays_on(arena, client):
    (arena.folder / "broken.py").write_text(PLAIN.format(pause="1 / 0"))
    done = arena.run("bot", "submit", "broken.py", "--name", "plain", check=False)
    assert done.returncode == 1
    assert "ZeroDivisionError" in done.stderr
    assert "sat down" in done.stdout

    [match] = finished(client, start_season(client, "plain", "random"))
    assert_sound([match])
    old = client.versions("plain")[0].label
    assert [each.version for each in match.players if each.bot == "plain"] == [old]


def test_what_a_bot_prints_reaches_its_owner_and_nobody_else(arena, client):
    [match] = finished(client, start_season(client, "plain", "random"))
    logs_of(client, "plain", match, 2)
    own = arena.json("bot", "logs", "--match", match.id, env={"ARENA_TOKEN": arena.token})
    assert [(log["game"], log["text"]) for log in own] == [(1, "sat down\n"), (2, "sat down\n")]
    stranger = {"ARENA_TOKEN": client.register("stranger").token}
    assert arena.run("bot", "logs", "plain", env=stranger, check=False).returncode == 1
    assert b"sat down" not in client.record(match.id)


def test_seats_of_one_bot_share_nothing_even_when_the_deals_are_mirrored(client):
    upload(client, one=BOTS / "conspirator.py", other=BOTS / "conspirator.py")
    name = start_season(client, "one", "other", game="partnership", admit="uploads", mirrored=True)
    [match] = finished(client, name)
    assert_sound([match])
    record, _ = unseal(client.record(match.id))
    verify(record)
    assert record.games[0].deals[0].pack == record.games[1].deals[0].pack

    logs = [log for bot in ("one", "other") for log in logs_of(client, bot, match, 4)]
    reports = {f"word-{log.game}-{log.seat}": json.loads(log.text) for log in logs}
    for word, report in reports.items():
        assert report["found"] == {"memory": [word], "files": [word], "sockets": [word]}
        assert report["bots"] == 1
    assert len({report["token"] for report in reports.values()}) == 8


def test_bots_that_misbehave_lose_their_own_games_and_harm_no_other(arena, client, tmp_path):
    causes = {
        "loop": "gave no answer",
        "memory": "used more than 128 MiB of memory",
        "disk": "No space left on device",
        "forks": "used more than 128 MiB of memory",
        "snoop": "No such file or directory",
    }
    (outside := tmp_path / "outside.txt").write_text("not for bots")
    (folder := tmp_path / "turncoat").mkdir()
    shutil.copy(BOTS / "turncoat.py", folder)
    (folder / "wanted.txt").write_text(str(outside))
    upload(client, **dict.fromkeys(causes, folder))

    clocks = {bot: {"move_time": 1 if bot == "loop" else 30, "fault_limit": 1} for bot in causes}
    seasons = {bot: start_season(client, bot, "plain", games=1, **clocks[bot]) for bot in causes}
    assert_sound(finished(client, start_season(client, "plain", "greedy", "random")))
    for bot, cause in causes.items():
        [match] = finished(client, seasons[bot])
        assert {each.bot: each.won for each in match.players} == {bot: 0, "plain": 1}
        [fault] = match.faults
        assert fault.bot == bot
        assert cause in fault.reason
    eventually(lambda: not sandboxes(arena), "the sandboxes to end")


def runner_of(arena):
    return psutil.Process(arena.endpoints["pids"]["runner"][0])


@contextmanager
def frozen(process):
    process.suspend()
    try:
        yield
    finally:
        process.resume()


def sandboxes(arena):
    """Their processes, which lie below bubblewrap, its init and a fork server."""
    runner, found = runner_of(arena), []
    for process in filter(is_alive, runner.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            found += [process] * (len(process.parents()) > len(runner.parents()) + 3)
    return found


@pytest.fixture(scope="module")
def slow(arena):
    """A bot that thinks for some seconds in a match's second deal."""
    pause = "0.2 * ((self.sitting.game, view.deal_number) == (1, 2))"
    (file := arena.folder / "slow.py").write_text(PLAIN.format(pause=pause))
    with arena.client() as client:
        upload(client, slow=file)
    return "slow"


@pytest.fixture(scope="module")
def visitor(arena):
    """A remote bot that is no sample, so that a referee holds its matches."""
    with arena.client() as client:
        token = client.register("visitor").token
    env = {"ARENA_URL": ",".join(arena.endpoints["referees"]), "ARENA_TOKEN": token}
    part = Part([*ARENA, "bot", "run", "random"], arena.folder / "visitor.log", env)
    yield "visitor"
    part.kill()


@pytest.fixture(params=["random", "visitor"], ids=["at the runner", "at a referee"])
def mid_match(request, arena, client, slow, visitor):
    """The test runs while a match is being played. Afterwards it must end with nobody charged."""
    eventually(lambda: client.runtime().runtimes and not sandboxes(arena), "an idle runner")
    name = start_season(client, slow, request.param)
    with arena.redis() as redis:
        eventually(lambda: redis.keys("arena:match:*:steps"), "a saved deal")
    yield name
    assert_sound(finished(client, name))


def test_a_killed_runner_charges_nobody_and_leaves_nothing(arena, mid_match):
    eventually(lambda: sandboxes(arena))
    left = (runner := runner_of(arena)).children(recursive=True)
    held = [Path(each.path).parent for each in runner.open_files()]
    [folder] = [each for each in held if each.parent.name == "runners"]
    runner.kill()
    eventually(lambda: not any(map(is_alive, left)), "its sandboxes to die")
    eventually(lambda: not folder.exists(), "the next runner to clear its folder")


def test_a_runner_that_is_frozen_for_longer_than_a_move_charges_nobody(arena, mid_match):
    with frozen(runner_of(arena)):
        time.sleep(MOVE_SECONDS + 1)


def test_a_runner_that_is_frozen_until_it_is_given_up_charges_nobody(arena, client, mid_match):
    with frozen(runner_of(arena)):
        eventually(lambda: not client.status().matches_playing, "the match to be handed on")


def test_the_death_of_redis_charges_nobody(arena, client, mid_match):
    psutil.Process(arena.endpoints["pids"]["redis"][0]).kill()
    once_available(lambda: finished(client, mid_match), PATIENCE)


def test_a_runner_that_is_stopped_hands_its_match_on_after_the_deal(arena, client, mid_match):
    runner = runner_of(arena)
    runner.send_signal(signal.SIGTERM)
    eventually(lambda: not is_alive(runner), "the runner to drain")
    [match] = finished(client, mid_match)
    record, _ = unseal(client.record(match.id))
    attempts = [deal.attempt for game in record.games for deal in game.deals]
    assert attempts[:2] == [1, 1]
    assert attempts[-1] == 2


def test_a_disguised_copy_is_found_and_a_sample_is_left_out(arena):
    head = "from sample_bots import Greedy\nclass Mine(Greedy):\n    games = ['partnership']\n"
    own = head + "    def play(self, view):\n        return weigh(view.playable, view.trump)[0]\n"
    bots = {"original": own + PYTHON, "copy": disguised(PYTHON + own, "py"), "idle": head}
    for name, source in bots.items():
        (arena.folder / f"{name}.py").write_text(source)
        arena.run("bot", "submit", f"{name}.py", "--name", name)
    arena.run(
        "season", "create", "cup", "--bots", ",".join(bots), "--deadline", "2999-01-01 12:00 UTC"
    )

    [group] = arena.json("assignment", "copies", "cup")["groups"]
    assert group["same_code"]
    assert [each["bot"] for each in group["uploads"]] == ["original", "copy"]
    printed = arena.run("assignment", "copies", "cup", "--no-wait").stdout
    for words in ("2 uploads compared", "1 more left out", "in 200 positions", "never a verdict"):
        assert words in printed

    arena.run("season", "export", "cup", "--sources", "--by-student")
    with ZipFile(arena.folder / "cup-sources.zip") as archive:
        assert sum(name.startswith("sources/students/") for name in archive.namelist()) == 3
