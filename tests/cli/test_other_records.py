"""`arena verify`, `replay` and `export`, archives and backups, for games other than Pinochle."""

import gzip
import json

import pytest
from msgspec.structs import replace

from arena.cli.matches.match import _print_match
from arena.cli.records.stepping import Place, Stepper
from arena.files.export import view_of
from arena.games import find_game, registry
from arena.match import Dealing, Match, Player, Terms, seal, unseal, verify
from arena.service.backup import back_up, restore
from arena.service.exporting import exports
from arena.service.viewing import matches
from arena.store.upload_folder import UploadFolder
from tests.dashboard.site import Staged
from tests.service.stage import Stage

pytestmark = pytest.mark.usefixtures("installed_games")

LAST = """\
from arena.sdk import Bot

class Last(Bot):
    games = ("*",)
    turns = 0

    def move(self, view):
        self.turns += 1
        assert len(view.moves) == 2 * self.turns - 1
        return view.legal[-1]
"""


def played(game, faults=(2, 11), views=None):
    """Two games of the last legal move, with a fault after so many moves of each."""
    rules = find_game(game)
    players = tuple(Player(f"bot{number}") for number in range(rules.sides))
    match = Match(Terms("1-1", rules, players, 2), Dealing.from_seed(1, rules.sides))
    while not match.over:
        (timed := match.next_game()).deal()
        while timed.game.seat is not None:
            if views is not None:
                views.append(timed.game.view(timed.seat))
            timed.answer("what?" if timed.game.moves in faults else timed.game.legal[-1], 0)
    return match.end()


@pytest.fixture
def save(tmp_path):
    def saved(record):
        (tmp_path / "match.json").write_bytes(seal(record).data)
        return tmp_path / "match.json"

    return saved


@pytest.fixture
def uninstall(monkeypatch):
    def remove():
        monkeypatch.delitem(registry.installed(), "flawed")
        registry.provider.cache_clear()

    return remove


@pytest.fixture
def stage(store, clock):
    return Stage(store, clock)


def test_a_record_is_told_in_moves_and_never_in_deals(offline, save):
    file = save(played("flawed(flaw=print)"))
    assert "It replays: 2 games, 40 turns, 4 faults." in offline.text("verify", file)
    story = offline.text("replay", file)
    assert (story.count("]: take "), story.count("  taken [")) == (40, 2)
    assert "Fault 4, of bot0[1]: illegal" in story
    assert "Score     bot0[0] 9.5, bot1[1] 9.5" in story
    moments = offline.json("replay", file, "--game", 2)["games"][0]["moments"]
    assert [move for move, each in enumerate(moments) if each["fault"]] == [3, 12]
    assert [each["to_move"] for each in moments] == [0, 1] * 10 + [None]
    assert [fault["turn"] for fault in offline.json("replay", file, "--faults")] == [3, 12] * 2
    for words in (["verify"], ["replay"], ["replay", "--faults"], ["replay", "--fault", 2]):
        for as_json in ([], ["--json"]):
            text = offline.text(*words, file, *as_json).lower()
            assert "deal" not in text
            assert "thinking" not in text
    assert "thinking" not in offline.text("export", file)
    assert "has no deals" in offline.refusal("replay", save(played("flawed")), "--deal", 2)


def test_a_faults_report_has_only_what_its_seat_saw(offline, save):
    file = save(played("openspiel:spades", faults=[9]))
    report, text = (run("replay", file, "--fault", 1) for run in (offline.json, offline.text))
    assert "game 1, turn 10" in text
    assert {event["seat"] for event in report["view"]["events"]} == {report["seat"]}
    assert report["view"]["text"].splitlines()[0].strip() in text
    assert ", ".join(report["view"]["legal"]) in text


def test_a_bot_is_given_a_faults_view_after_its_earlier_turns(offline, save, tmp_path):
    (tmp_path / "last.py").write_text(LAST, "utf-8")
    asking = ("replay", save(played("openspiel:chess", faults=[11])), "--fault", 1, "--bot")
    report = offline.json(*asking, "last.py")
    assert report["retrial"]["answer"] == report["view"]["legal"][-1]
    assert report["retrial"]["differences"] == 0
    assert "first given 5 earlier turns" in offline.text(*asking, "last.py")


def test_keys_step_by_move_ten_moves_game_and_fault():
    stepper = Stepper(played("flawed"))

    def after(*keys):
        for key in keys:
            stepper.press(key)
        return stepper.place

    def screen(height=24):
        lines = stepper.screen(height)
        assert len(lines) == height
        return "\n".join(line.plain for line in lines)

    assert after(*"n" * 9) == Place(1, 1, 9)
    assert after("f") == Place(1, 1, 12)
    assert all(part in screen() for part in ("move 12 of 20", "Fault 2, of", "To move   bot0[0]"))
    assert "a taller window" in screen(9)
    assert after("T") == Place(1, 1, 10)
    assert after("t") == Place(1, 1, 20)
    assert "Game 1 was drawn" in screen()
    assert after("n") == after("G", "g") == Place(2, 1, 0)


@pytest.mark.parametrize("game", ["openspiel:backgammon", "openspiel:spades", "flawed"])
def test_an_exported_line_gives_back_the_view_that_the_seat_had(offline, save, game):
    record = played(game, views=(views := []))
    lines = offline.text("export", save(record)).splitlines()
    for line, view in zip(lines, views, strict=True):
        back = view_of(line)
        assert (back.rules, back.seat, back.text) == (view.rules, view.seat, view.text)
        assert (back.legal, back.events) == (view.legal, view.events)
    last = json.loads(lines[-1])
    assert (last["turn"], last["move"]) == (record.games[1].moves(), views[-1].legal[-1])
    assert tuple(last["outcome"]["scores"]) == record.by_side(2)[1]


def test_a_changed_move_is_named_by_its_number_in_the_game(offline, save):
    record = played("flawed", faults=())
    first, second, third = (game := record.games[0]).deals
    second = replace(second, moves=second.moves.replace("take 2", "take 3", 1))
    games = (replace(game, deals=(first, second, third)), record.games[1])
    refusal = offline.refusal("verify", save(replace(record, games=games)))
    assert "game 1, from move 9: move 9: seat 0 may not play 'take 3'" in refusal


@pytest.mark.parametrize("command", ["verify", "replay", "export"])
def test_a_missing_package_is_not_taken_for_a_wrong_record(offline, save, uninstall, command):
    file = save(played("flawed"))
    uninstall()
    refusal = offline.refusal(command, file)
    assert "match.json' may be sound" in refusal
    assert "the game 'flawed' is not installed here" in refusal


async def test_a_seasons_archive_verifies_if_its_game_is_installed(
    offline, stage, tmp_path, uninstall
):
    await (await Staged.begin(stage, "flawed")).finish()
    await stage.work()
    lines = [line async for line in exports.archive(stage.store, "cup 2")]
    (file := tmp_path / "cup.jsonl.gz").write_bytes(gzip.compress(b"".join(lines)))
    assert "1 fixture, 2 games, 40 turns." in offline.text("verify", file)
    assert "deals" not in offline.json("verify", file)
    uninstall()
    assert "cup.jsonl.gz' may be sound" in offline.refusal("verify", file)


async def test_a_match_is_shown_with_its_moves_and_exact_scores(stage, capsys):
    match = await Staged.begin(stage, "flawed", games=1)
    while not match.match.over:
        await match.deal(lambda game: "what?" if game.moves == 11 else "take 2")
    _print_match(await matches.show(stage.store, match.id))
    text = capsys.readouterr().out
    assert "1 10 9.5 20 won by" in " ".join(text.split())
    assert "game 1, move 12, seat 1: illegal" in text
    assert "deal" not in text.lower()


async def test_an_arena_is_restored_from_the_middle_of_such_a_match(
    stage, store, redis_server, tmp_path
):
    ended = await Staged.begin(stage, "liars-dice(dice=2)", league="dice")
    await ended.finish()
    playing = await Staged.begin(stage, "openspiel:connect_four(rows=5)", league="four")
    await playing.deal(lambda game: game.legal[0])
    await stage.work()

    async def state():
        return await store.leagues.all(), await matches.record(store, ended.id)

    before, standings, folder = await state(), await stage.show("cup 2"), UploadFolder(tmp_path)
    await back_up(store, folder, tmp_path / "arena.zip")
    redis_server.client.flushall()
    await restore(store, folder, tmp_path / "arena.zip")
    assert (await state(), await stage.show("cup 2")) == (before, standings)
    await stage.connect(stage.ids)
    await stage.finish_all()
    record, _ = unseal(await matches.record(store, playing.id))
    assert verify(record) == sum(game.moves() for game in record.games) > 0
    assert record.dealing.secret != playing.match.dealing.secret
