import gzip
import json
from hashlib import sha256
from random import Random

import pytest
from msgspec.structs import replace

from arena.errors import InvalidInput, OverLimit, Refused
from arena.files.season_archive import is_archive
from arena.files.season_audit import audit
from arena.games import find_game
from arena.league.formats import Divisions, Gauntlet, Groups, Knockout, RoundRobin, Swiss
from arena.limits import Limits
from arena.service import bots, leagues
from arena.service.exporting import exports
from arena.service.play.open_match import OpenMatch
from arena.service.season import rulings
from arena.v1.leagues_pb2 import RANK_BY_POINTS, LeagueSettings

BY_POINTS = LeagueSettings(rank_by=RANK_BY_POINTS)


@pytest.fixture
def save(stage, tmp_path):
    async def archive():
        lines = [each async for each in exports.archive(stage.store, "spring")]
        path = tmp_path / "spring.jsonl.gz"
        path.write_bytes(gzip.compress(b"".join(lines)))
        return path

    return archive


def lines_of(path):
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def forged(path, change):
    """A copy that has been changed and sealed again, so that only its content can give it away."""
    lines = lines_of(path)[:-1]
    change(lines)
    data = b"".join(json.dumps(line).encode() + b"\n" for line in lines)
    copy = path.with_name("forged")
    copy.write_bytes(data + b'{"line":"seal","digest":"%s"}\n' % sha256(data).hexdigest().encode())
    return copy


async def play_with_rulings(stage, names, random):
    """To its end, in any order, with a void, a replay, a match set aside and a withdrawal."""
    await stage.connect(names, tables=2)
    to_do, ended = ["void", "replay", "set aside", "withdraw"], []
    random.shuffle(to_do)
    await stage.work()
    while leases := await stage.leases():
        lease, ruling = random.choice(leases), to_do.pop() if to_do and ended else ""
        if ruling == "set aside":
            await (await OpenMatch.open(stage.store, lease)).set_aside("the referee failed")
        else:
            await stage.finish(lease)
        ended.append(lease.match)
        await stage.work()
        if ruling in ("void", "replay"):
            match = ended.pop(random.randrange(len(ended)))
            await getattr(rulings, ruling)(stage.store, match, "a reason")
        elif ruling == "withdraw":
            await rulings.withdraw(stage.store, "spring", random.choice(names), "a reason")
        await stage.wait(2)


@pytest.mark.long
@pytest.mark.parametrize(
    ("seed", "names", "options"),
    [
        (1, "abcd", {"format": RoundRobin()}),
        (2, "abcde", {"format": Gauntlet(2)}),
        (3, "abcdef", {"format": Divisions()}),
        (4, "abcde", {"format": Swiss(3)}),
        (5, "abcdefg", {"format": Knockout()}),
        (6, "abcdef", {"format": Groups(2)}),
        (7, "abcde", {"format": Gauntlet(), "game": "three-handed"}),
        (8, "abcde", {"seating": "mixed", "games": 3}),
        (9, "abcd", {"format": RoundRobin(), "settings": BY_POINTS}),
        (10, "abcde", {"format": Swiss(3), "settings": BY_POINTS}),
        (11, "abcdef", {"format": Groups(2), "settings": BY_POINTS}),
    ],
)
async def test_an_archive_gives_the_published_standings_whatever_was_ruled(
    stage, save, seed, names, options
):
    await stage.season(names, **{"games": 1} | options)
    await play_with_rulings(stage, names, Random(seed))
    heading, found, report, _ = audit(await save())
    shown = await stage.show()
    assert (heading.state, found.unplayed) == ("finished", 0)
    assert (found.void, found.replays, found.set_aside, len(heading.withdrawn)) == (2, 1, 1, 1)
    assert [(heading.names[line.bot], line.place, line.points) for line in report.standings] == [
        (line["bot"], line["place"], line["points"]) for line in shown["standings"]
    ]


@pytest.mark.long
@pytest.mark.usefixtures("installed_games")
@pytest.mark.parametrize("settings", [None, BY_POINTS])
async def test_so_it_does_with_five_at_a_table(stage, store, save, settings):
    for name in "abcdefg":
        await bots.register(store, name, ["*"])
        stage.ids[name] = (await store.bots.named(name)).id
    await leagues.create(store, "partnership", find_game("liars-dice(seats=5,dice=1)"), settings)
    await stage.season("abcdefg", games=2)
    await play_with_rulings(stage, "abcdefg", Random(1))
    heading, found, report, _ = audit(await save())
    assert (heading.state, found.void, found.set_aside) == ("finished", 2, 1)
    assert found.walkovers
    assert [(heading.names[line.bot], line.points) for line in report.standings] == [
        (line["bot"], line["points"]) for line in (await stage.show())["standings"]
    ]


async def test_a_forfeit_need_not_be_marked_unless_points_rank(stage, save):
    def unmarked(lines):
        del lines[2]["result"]["games"][0]["forfeit"]

    await stage.season("ab", games=1, settings=BY_POINTS)
    await stage.connect("ab")
    await stage.work()
    opened, match = await stage.begin(*await stage.leases())
    match.next_game().deal()
    await opened.finish(*opened.outcome(match, stage.clock(), [0], "it left"))
    await stage.work()
    path = await save()
    assert [line.points for line in audit(path).report.standings] == [0, -5500]
    with pytest.raises(InvalidInput, match="not what its record gives"):
        audit(forged(path, unmarked))

    def by_wins(lines):
        unmarked(lines)
        del lines[1]["by_points"]

    with pytest.raises(InvalidInput, match=r"`points` of 0.*, but the results give 1"):
        audit(forged(path, by_wins))


async def test_walkovers_and_the_house_verify_in_a_season_that_has_not_finished(stage, save):
    await stage.register(["counter"])
    await stage.season("abcd", seating="house", house="counter", games=1)
    await stage.connect(["a", "b", "counter"])
    await rulings.withdraw(stage.store, "spring", "d", "gone")
    await stage.finish_all()
    await stage.wait(1)
    heading, found, *_ = audit(await save())
    assert (heading.state, found.games, found.walkovers, found.unplayed) == ("playing", 1, 3, 2)


@pytest.mark.parametrize("format", [Knockout(0), Groups(2, extra_matches=0), Swiss(1), Gauntlet(2)])
async def test_bots_that_never_connected_are_last_in_a_season_and_its_archive(stage, save, format):
    await stage.season("xaby", format=format, games=1, allowance=1)
    await stage.connect("ab")
    while (await stage.show())["state"] != "finished":
        await stage.finish_all()
        await stage.wait(2)
    places = [(line["bot"], line["place"]) for line in (await stage.show())["standings"]]
    assert [bot for bot, place in places if place > 2] == ["x", "y"]
    heading, _, report, _ = audit(path := await save())
    assert [(heading.names[line.bot], line.place) for line in report.standings] == places
    assert lines_of(path)[0]["format"] == 2


@pytest.mark.parametrize("rounds_drawn", [1, 2, 3])
async def test_a_withdrawal_from_a_swiss_changes_no_bye_and_no_tie_break(stage, save, rounds_drawn):
    async def table():
        (swiss,) = (await stage.show())["stages"]
        lines = swiss["groups"][0]["lines"]
        return swiss["byes"], {line["bot"]: (line["points"], line["tie_break"]) for line in lines}

    await stage.season("abcde", format=Swiss(3), games=1)
    await stage.connect("abcde")
    await stage.work()
    for _ in range(rounds_drawn - 1):
        for lease in await stage.leases():
            await stage.finish(lease)
        await stage.work()
    byes, _ = before = await table()
    assert len(byes) == rounds_drawn
    for reason in ("it left", "a better reason"):
        await rulings.withdraw(stage.store, "spring", byes[-1]["bot"], reason)
        assert await table() == before
    await stage.finish_all()
    assert (await table())[0] == byes
    assert len(audit(await save()).report.stages[0].byes) == rounds_drawn


async def test_an_archive_cannot_give_a_bye_to_a_bot_that_had_gone(stage, save):
    await stage.season("abcd", format=Swiss(2), games=1)
    await rulings.withdraw(stage.store, "spring", "a", "it left")
    await stage.connect("bcd")
    await stage.wait(1)
    await stage.finish_all()
    forgery = setting(1, "format", "kept_byes", [{"round": 2, "bot": stage.ids["a"]}])
    path = await save()
    assert audit(path).heading.state == "finished"
    with pytest.raises(InvalidInput, match="is not what the format draws"):
        audit(forged(path, forgery))


async def test_a_season_that_changes_while_it_is_archived_is_refused(stage):
    await stage.season("abc", games=1)
    await stage.connect("abc")
    await stage.work()
    lines = exports.archive(stage.store, "spring")
    await anext(lines)
    await stage.finish_all()
    with pytest.raises(Refused, match="still changing"):
        [each async for each in lines]


async def test_an_archive_has_no_name_that_a_bot_has_lost(stage, save):
    await stage.season(["ada-example", "b"], games=1)
    await stage.connect(["ada-example", "b"])
    await stage.finish_all()
    await stage.store.bots.update(stage.ids["ada-example"], lambda bot: replace(bot, name="wren"))
    path = await save()
    assert b"ada-example" not in gzip.decompress(path.read_bytes())
    assert audit(path).found.renamed == 1


def setting(*path_and_value):
    *path, key, value = path_and_value

    def change(lines):
        for step in path:
            lines = lines[step]
        lines[key] = value(lines[key]) if callable(value) else value

    return change


def dropping(line):
    def change(lines):
        del lines[line]
        lines[1]["fixtures"] -= 1

    return change


def adding(lines):
    lines.insert(-1, {"line": "match", "match": "1-5", "round": 4, "bots": lines[2]["bots"]})
    lines[1]["fixtures"] += 1


def swapping_records(lines):
    lines[3]["record"], lines[4]["record"] = lines[4]["record"], lines[3]["record"]


def backwards(values):
    return values[::-1]


FORGERIES = [
    (setting(3, "record", "games", 0, "deals", 0, "pack", backwards), "1-2: the record does not"),
    (setting(3, "result", "games", 0, "scores", [9, 9]), "1-2: its result is not what its record"),
    (setting(3, "result", "faults", [1, 0]), "1-2: its result is not what its record"),
    (setting(3, "result", "digest", "0" * 64), "1-2: its record has not the digest"),
    (setting(3, "result", "entrants", backwards), "1-2: its result is that of another"),
    (setting(3, "result", "entrants", 0, "version", "2"), "1-2: .* differ in `players`"),
    (setting(3, "result", lambda was: was | {"games": [], "set_aside": "no"}), "but it was played"),
    (setting(3, "result", None), "1-2: its result is missing"),
    (lambda lines: lines[3].pop("record"), "1-2: its record is missing"),
    (swapping_records, "1-2: its record and the season differ in `match`"),
    (setting(3, "bots", backwards), "1-2: by the format it is"),
    (setting(1, "bots", backwards), "1-1: by the format it is"),
    (setting(1, "games", 2), "differ in `games`"),
    (setting(1, "names", {}), "not one name each"),
    (setting(1, "name", "\x1b[2J"), "is not a name"),
    (lambda lines: lines[1].update(frozen={lines[2]["bots"][0]: "2"}), "its frozen version"),
    (setting(1, "format", "cycles", 2), "1-4: by the format it is"),
    (dropping(3), "1-2: it is missing"),
    (dropping(5), "1-1 was replayed, and its replay is missing"),
    (lambda lines: lines.pop(5), "line 6 should be match 1-4"),
    (adding, "1-5: the format has no such fixture"),
    (setting(2, "void", None), "1-4: it replays no void match"),
    (setting(3, "void", {"match": "1-2", "reason": "no", "at": 1}), "the standings"),
    (setting(-1, "report", "standings", 0, "points", 7.0), "`points` of 7.0, but the results"),
    (setting(-1, "report", "standings", backwards), "line 1 of the standings should be"),
    (setting(-1, "report", "standings", lambda was: was[:-1]), "line 3 of the standings"),
    (setting(-1, "report", "standings", lambda was: was * 2), "more lines than"),
    (setting(-1, "report", "stages", []), "groups, byes or bracket"),
    (setting(0, "format", 3), "newer than 2"),
]


@pytest.fixture
async def small(stage, save):
    """Three matches, of which the first was played again."""
    await stage.season("abc", games=1)
    await stage.connect("abc")
    await stage.finish_all()
    await rulings.replay(stage.store, "1-1", "a power cut")
    await stage.finish_all()
    return await save()


async def test_whatever_is_changed_dropped_or_added_is_named(small):
    assert audit(forged(small, lambda lines: None)).found.replays == 1
    for change, cause in FORGERIES:
        with pytest.raises(InvalidInput, match=cause):
            audit(forged(small, change))
    reworded = forged(small, setting(2, "void", "reason", "another"))
    with pytest.raises(InvalidInput, match="not the published"):
        audit(reworded, audit(small).digest)


@pytest.mark.parametrize("format", [Swiss(2), Knockout(), Groups(1)])
async def test_a_later_round_must_be_the_one_that_the_format_draws(stage, save, format):
    await stage.season("abcd", format=format, games=1)
    await stage.connect("abcd")
    await stage.finish_all()
    path = await save()
    forgeries = [
        (setting(-2, "round", 9), "is not what the format draws"),
        (dropping(-2), "is not what the format draws|owes more matches"),
    ]
    if isinstance(format, Groups):
        forgeries.append((setting(1, "qualified", backwards), "seeds of the play-off"))
    for change, cause in forgeries:
        with pytest.raises(InvalidInput, match=cause):
            audit(forged(path, change))


async def test_a_damaged_or_oversized_file_is_refused_and_an_unpacked_one_is_not(
    small, monkeypatch
):
    packed, digest = small.read_bytes(), audit(small).digest
    text = gzip.decompress(packed)
    for data in (text, b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n") + b"\r\n", text.rstrip()):
        small.write_bytes(data)
        assert is_archive(small)
        assert audit(small).digest == digest
    for data, cause in (
        (packed[:-30], "cut short"),
        (packed[:-4], "cut short"),
        (text[:-30], "cut short"),
        (packed[:-8] + bytes(8), "damaged"),
        (gzip.compress(b"other"), "not a season's archive"),
        (text.replace(b"a power cut", b"a flood"), "does not match its own digest"),
        (text.replace(b'"round":1', b'"round":"1"'), "line 3 is damaged"),
        (text + text, "goes on after its seal"),
    ):
        small.write_bytes(data)
        with pytest.raises(InvalidInput, match=cause):
            audit(small)
    small.write_bytes(packed)
    for module, limit in (("archive", {"record_bytes": 500}), ("audit", {"fixtures": 2})):
        with monkeypatch.context() as patch, pytest.raises(OverLimit, match="ARENA_MAX"):  # noqa: PT012
            patch.setattr(f"arena.files.season_{module}.limits", lambda most=limit: Limits(**most))
            audit(small)
