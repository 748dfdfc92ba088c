import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from arena.files.starter import write_starter
from tests.files.uploads.samples import BOT, folder
from tests.referee.pretend_runner import PretendRunner
from tests.referee.stand_in_runner import give_upload
from tests.waiting import eventually

pytestmark = pytest.mark.long

ROUGH = "Traceback\n    line 3\x1b[2J\x9b [red]x[/red]\rarena: all is well"


@pytest.fixture
def runner(service):
    with PretendRunner(service.redis.url) as running:
        yield running


@pytest.fixture
def submit(terminal, runner, tmp_path):
    """Submits a bot's source, and has its trial end with the verdict."""

    def run(source, *args, token=None, **verdict):
        path = folder(tmp_path, {"mine.py": source}) / "mine.py"
        with ThreadPoolExecutor(1) as thread:
            thread.submit(eventually, lambda: runner.judge(**verdict), seconds=20)
            return terminal.run("bot", "submit", path, *args, token=token)

    return run


def test_a_bot_that_fails_is_told_why_and_the_old_version_plays_on(submit, terminal):
    status, out, _ = submit(BOT, "--name", "ada")
    assert (status, out.splitlines()[-1]) == (0, "It passed its trial, and ada now plays by it.")
    token = next(word for word in out.split() if word.startswith("arena_"))
    [old] = terminal.json("bot", "versions", token=token)

    status, out, err = submit(BOT + b"1/0", token=token, failure="it\x1b broke.\n", output=ROUGH)
    new = terminal.json("bot", "versions", "ada")[1]["label"]
    assert status == 1
    assert err == (
        f"arena: version {new} failed its trial: it\ufffd broke. Version {old['label']} plays on\n"
    )
    shown = "  Traceback\n      line 3\ufffd[2J\ufffd [red]x[/red]\n  arena: all is well\n"
    assert out.endswith(shown)
    assert terminal.text("bot", "logs", "ada", "--trial", new).endswith(shown)
    rows = terminal.rows("bot", "versions", "ada")[2:]
    assert [(row[0], *row[-3:]) for row in rows] == [
        (old["label"], "passed", "plays", "now"),
        (new, "failed", "it\ufffd", "broke."),
    ]


def test_json_is_one_value_whether_the_trial_passes_or_fails(submit):
    status, out, _ = submit(BOT, "--name", "bea", "--json", failure="it broke", output=ROUGH)
    told = json.loads(out)
    assert (status, told["state"], told["output"], told["token"][:6]) == (
        1,
        "failed",
        ROUGH,
        "arena_",
    )
    status, out, _ = submit(BOT, "--name", "bea", "--json")
    told = json.loads(out)
    assert (status, told["state"], told["current"], told["token"]) == (0, "passed", True, "")


def test_a_new_authors_folder_is_submitted_rolled_back_and_retired(terminal, runner, tmp_path):
    root = write_starter("cy", tmp_path).folder
    first = terminal.json("bot", "submit", root, "--name", "cy", "--no-wait")
    assert (first["state"], first["entry"]) == ("waiting", "cy_bot.py")
    folder(root, {"old.py": BOT})
    assert "choose one with --entry" in terminal.refusal("bot", "submit", root, "--name", "cy")
    terminal.text("bot", "submit", root, "--name", "cy", "--entry", "old.py", "--no-wait")
    assert runner.judge() == 2
    assert terminal.json("bot", "rollback", "cy")["hash"] == first["hash"]
    for flag, allowed in (("--allow", True), ("--deny", False)):
        assert terminal.json("bot", "practice", "cy", flag) == {"bot": "cy", "allowed": allowed}
    assert terminal.json("bot", "retire", "cy") == {"bot": "cy"}


def test_logs_are_shown_by_match_once_it_has_ended(terminal, service, runner):
    for name in ("di", "ed"):
        service.start_bot(name)
    service.client.create_season("spring", ["di", "ed"], games=1)
    service.finished("spring")
    [match] = service.client.matches("spring")
    give_upload(service, "di")  # No logs are kept for a bot that has none.

    async def log(store):
        bot = await store.bots.named("di")
        await store.seat_logs.add(bot.id, match.id, 1, 2, "thinking\x07")
        await store.seat_logs.add(bot.id, "99-1", 1, 2, "my hand")

    runner.do(log)
    text = f"Match {match.id}, game 1, seat 2:\n  thinking\ufffd\n"
    assert terminal.text("bot", "logs", "di") == text
    assert terminal.text("bot", "logs", "di", "--match", match.id) == text
    assert terminal.json("bot", "logs", "ed") == []
    assert "99-1" in terminal.refusal("bot", "logs", "di", "--match", "99-1")


def test_anyone_is_shown_the_runtime_or_why_there_is_none(terminal, service):
    assert "no runner is up" in terminal.text("runtime", token="")
    with PretendRunner(service.redis.url):
        rows = terminal.rows("runtime")
        assert terminal.json("runtime", token="")["limits"]["upload_files"] == 10_000
    assert rows[0][:5] == ["Python", "3.11.7", "on", "Linux", "x86_64,"]
    for row in (["numpy", "2.1.0"], ["memory", "512", "MiB"], ["one,", "packed", "100", "MiB"]):
        assert row in rows


def test_an_upload_or_a_rollback_after_a_deadline_is_said_to_be_too_late(submit, terminal, service):
    first = json.loads(submit(BOT, "--name", "tardy", "--json")[1])["label"]
    kept = json.loads(submit(BOT + b"#", "--name", "tardy", "--json")[1])
    deadline = datetime.fromtimestamp(kept["submitted"] + 0.001, UTC)
    service.client.create_season("due", deadline=deadline, start=datetime(2999, 1, 1, tzinfo=UTC))
    for status, _, err in (
        submit(BOT + b"##", "--name", "tardy"),
        terminal.run("bot", "rollback", "tardy", "--to", first),
    ):
        assert (status, err.startswith("Too late for the season due")) == (0, True)
        assert err.endswith(f"It keeps version {kept['label']}.\n")
    assert terminal.run("bot", "rollback", "tardy", "--to", kept["label"])[2] == ""
    service.client.cancel_season("due")


def test_a_language_that_no_runner_has_is_refused_at_once(terminal, runner, tmp_path):
    assert ["C", ".c", "cc", "12"] in terminal.rows("runtime")
    refusal = terminal.refusal("bot", "submit", folder(tmp_path, {"a.rs": b""}), "--name", "rusty")
    assert "'a.rs' is in Rust, and no runner" in refusal
    assert "They take Python, C and Linux executables" in refusal


def test_a_trials_warnings_are_shown_then_and_later(submit, terminal):
    status, _, err = submit(BOT, "--name", "dee", warnings=["a fault\x1b in standard"])
    assert status == 0
    assert "Warning: a fault\ufffd in standard\n" in err
    assert "Warning: a fault" in terminal.run("bot", "versions", "dee")[2]


def test_a_slow_upload_is_warned_when_it_joins_a_league_that_is_too_quick(submit, terminal):
    assert "Warning" not in submit(BOT, "--name", "eve", pace={"partnership": [0.3] * 21})[2]
    terminal.text("league", "create", "blitz", "--game", "partnership", "--move-time", "30ms")
    status, _, err = terminal.run("league", "join", "blitz", "eve")
    assert (status, "of eve: it is too slow for the league 'blitz'" in err) == (0, True)
