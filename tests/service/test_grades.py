import csv
import io
from datetime import UTC, datetime
from zipfile import ZipFile

import pytest

from arena.errors import Refused
from arena.files.season_sheets import grades_sheet, standings_sheet
from arena.files.season_sources import write_sources
from arena.files.uploads.archive import pack
from arena.league import Luck
from arena.service.access import ORGANISER, new_token
from arena.service.exporting import exports, grades, sources
from arena.service.people import erasure, roster
from arena.service.season import rulings
from arena.store import Bot, Owner
from arena.store.upload_folder import UploadFolder
from arena.v1.leagues_pb2 import LeagueSettings
from arena.v1.roster_pb2 import RosterRow
from tests.files.uploads.samples import BOT
from tests.service.stage import upload

CLASS = [
    ("Ada Example", "001", "Red", "red"),
    ("Bo Sample", "002", "Red", "red"),
    ("=Cy Specimen", "003", "", "../con"),
    ("Di Dummy", "004", "", "idle"),
]


def table(sheet):
    return list(csv.DictReader(io.StringIO(sheet.as_csv().decode("utf-8-sig"))))


async def graded(store, *baselines):
    results = await exports.results(store, "spring", ORGANISER)
    return table(grades_sheet(results, await grades.grades(store, "spring", baselines)))


@pytest.fixture
def folder(tmp_path):
    return UploadFolder(tmp_path / "uploads")


@pytest.fixture
async def course(stage, store, clock, folder, tmp_path):
    """A season that has begun, of two students' bots and a baseline. One student sent nothing."""
    rows = [
        RosterRow(name=name, student_id=id, section="A", team=team, bot=bot, token=new_token())
        for name, id, team, bot in CLASS
    ]
    await roster.import_all(store, rows, "", "secret")
    stage.ids |= {bot.name: bot.id for _, bot in await roster.students(store)}
    await stage.register(["base"])
    for name in ("red", "../con", "base"):
        (tmp_path / "bot.py").write_bytes(BOT + f"# {name}".encode())
        with (tmp_path / "bot.zip").open("w+b") as file:
            packed = pack(tmp_path / "bot.py", file)
            folder.put(packed.hash, file)
        submitted = await store.uploads.add(stage.ids[name], packed, clock())
        await stage.runner()
        await store.trials.claim("u1")
        await store.trials.finish("u1", submitted, failure="", output="", games=())
    deadline = datetime.fromtimestamp(clock() + 1, UTC)
    await stage.season((), deadline=deadline, games=3)
    await stage.connect(())
    await stage.wait(2)
    await upload(store, stage.ids["red"], "late")


@pytest.mark.usefixtures("course")
async def test_every_student_has_a_row_with_the_frozen_version_and_real_wins(stage, store, clock):
    assert {row["season_state"] for row in await graded(store)} == {
        "UNFINISHED (playing: 0 of 3 played)"
    }
    await stage.finish_all()
    results = {
        frozenset(each.bot for each in result.entrants): result for result in await stage.log()
    }
    red, con, base = (stage.ids[name] for name in ("red", "../con", "base"))
    match = results[frozenset((red, base))]
    await store.amendments.add(Luck(match.match, ((0.4, -0.4),) * 3))
    await rulings.void(store, results[frozenset((con, base))].match, "a reason")
    await rulings.withdraw(store, "spring", "../con", "copied")
    await stage.work()
    ada, bo, cy, di = await graded(store, "BASE")

    ours = [each.bot for each in match.entrants].index(red)
    wins = sum(game.outcome(ours, 1 - ours) for game in match.games)
    assert (float(ada["score vs base"]), ada["games vs base"]) == (wins, "3")
    assert float(ada["percent vs base"]) == round(100 * wins / 3, 1)
    assert ada["version"] == (await store.uploads.versions(red))[0].label
    assert datetime.fromisoformat(ada["submitted"]).timestamp() == clock() - 2
    assert (ada["student_id"], ada["section"], ada["season_state"]) == ("001", "A", "finished")
    assert ada | {"name": "Bo Sample", "student_id": "002"} == bo
    assert (cy["name"], cy["note"], cy["place"]) == ("'=Cy Specimen", "withdrawn: copied", "2")
    assert ada["place"] == "1"  # Whatever the baseline's own place.
    assert (cy["voided"], cy["games vs base"], cy["percent vs base"]) == ("1", "0", "")
    assert (di["note"], di["version"], di["place"]) == ("nothing was submitted", "", "")
    with pytest.raises(Refused, match=r"'idle' cannot be a baseline.*nothing was submitted"):
        await graded(store, "idle")


@pytest.mark.usefixtures("course")
async def test_sources_are_the_frozen_uploads_and_an_erased_one_is_noted(stage, store, folder):
    async def saved():
        file = io.BytesIO()
        work = await sources.work_of_season(store, "spring")
        rows = write_sources(file, [part async for part in sources.sources(folder, work)])
        with ZipFile(file) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        return {row["bot"]: row for row in rows}, files

    rows, files = await saved()
    assert files[f"sources/con-{rows['../con']['version']}/bot.py"].endswith(b"# ../con")
    assert files[f"sources/{rows['red']['folder']}/bot.py"].endswith(b"# red")
    assert b"nothing was submitted" in files["sources/sources.csv"]

    await erasure.erase(store, folder, "003")
    folder.remove((await store.uploads.versions(stage.ids["base"]))[0].hash)
    rows, files = await saved()
    assert rows.pop("base")["missing"].endswith("it is not there")
    assert {row["missing"] for row in rows.values()} == {
        *("", "it has been erased", "nothing was submitted")
    }
    assert sum(name.endswith("bot.py") for name in files) == 1


@pytest.mark.usefixtures("course")
async def test_a_withdrawn_bot_keeps_no_score_against_a_baseline(stage, store):
    await stage.finish_all()
    assert (await graded(store, "base"))[0]["games vs base"] == "3"
    await rulings.withdraw(store, "spring", "red", "copied")
    ada = (await graded(store, "base"))[0]
    assert (ada["games vs base"], ada["percent vs base"]) == ("0", "")


async def test_a_club_is_graded_by_its_owners_and_each_of_three_is_a_whole_opponent(stage, store):
    for id, name in (("1", "ann"), ("2", "ben")):
        await store.owners.add(Owner(id, name), new_token())
    stage.ids["a"] = await store.bots.new_id("a")
    await store.bots.add(Bot(stage.ids["a"], "a", owner="1"), new_token(), [], quota=1)
    await stage.season("abc", game="three-handed", games=1)
    await stage.connect("abc")
    await stage.finish_all()
    [ann] = await graded(store, "b", "c")  # The other owner has no bot in the league.
    assert (ann["name"], ann["version"], ann["games vs b"]) == ("ann", "1", "3")
    assert float(ann["score vs b"]) + float(ann["score vs c"]) == 2 * float(ann["points"])


async def test_standings_have_the_seasons_ratings_and_luck_where_it_is_taken_out(stage, store):
    await stage.season(["+a", "b"], games=2, settings=LeagueSettings(luck=True))
    await stage.connect(["+a", "b"])
    await stage.finish_all()
    results = await exports.results(store, "spring", ORGANISER)
    rows = table(standings_sheet(results))
    for row, line in zip(rows, results.season.standings, strict=True):
        [rung] = (each for each in results.ratings if each.bot == line.bot)
        assert (float(row["elo"]), float(row["luck"])) == (rung.elo, line.luck)
        assert float(row["elo_high"]) - float(row["elo_low"]) == pytest.approx(2 * rung.error)
    assert {row["bot"] for row in rows} == {"'+a", "b"}
    assert {row["bot"] for row in await graded(store)} == {"'+a", "b"}
