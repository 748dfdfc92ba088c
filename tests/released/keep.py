"""`python -m tests.released.keep` keeps what this release makes, for every later one to open."""

import argparse
import asyncio
import gzip
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from arena.files.export import export_lines
from arena.files.house_rules import load_rules
from arena.files.records import load_record
from arena.files.starter import write_starter
from arena.local import play
from arena.match import seal
from arena.rules import GAMES
from arena.service.backup import back_up
from arena.service.exporting import exports
from arena.service.setup import open_store
from arena.service.viewing import matches
from arena.settings import DataFolder
from arena.store import Store
from arena.store.database import Database, connect
from arena.store.upload_folder import UploadFolder
from tests.files.uploads.samples import zipped
from tests.fixtures import Time
from tests.harness import RedisServer
from tests.released import reports, surface, tour
from tests.released.sample_arena import ARCHIVED, TOKENS, SampleArena
from tests.waiting import eventually

TYPED = Path(__file__).with_name("typed")
"""Files of the kinds that people write."""
_ARCHIVES = {ARCHIVED: "season", "points": "archives/points", "poker": "archives/poker"}
_LONG_AGO = 1_700_000_000.0
"""So that a real arena finds nothing in the sample that is yet to have happened."""


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.released.keep", description=__doc__)
    parser.add_argument("--replace", action="store_true", help="only before the release is made")
    replacing = parser.parse_args().replace
    kept = Path(__file__).with_name(surface.version())
    if kept.exists() and not replacing:
        sys.exit(f"{kept.name} is kept already: raise the version, or if unreleased give --replace")
    with TemporaryDirectory() as scratch:
        release = shutil.copytree(TYPED, Path(scratch, "release"))
        make(release, DataFolder(Path(scratch, "data")))
        answers = tour.take_first(release, Path(scratch, "tour"))
        _write_json(release / tour.ANSWERS, answers)
        shutil.rmtree(kept, ignore_errors=True)
        shutil.copytree(release, kept)
    print(f"Kept {kept.relative_to(surface.ROOT)}")


def make(release, data):
    buf = Path(sys.executable).with_name("buf")
    image = ["build", "--exclude-source-info", "--output", release / "protos.binpb"]
    subprocess.run([buf, *image], cwd=surface.ROOT, check=True)
    starter = write_starter("starter", release)
    starter.test.unlink()  # pytest would collect it, and it counts on beating a sample bot.
    _play_locally(release / "records")
    handed_in = {"studentred_1_1_bot.py": starter.bot.read_bytes(), "nobody_9_9_bot.py": b""}
    (release / "submissions.zip").write_bytes(zipped(handed_in))

    # As commands, which any Redis or Valkey reads. A snapshot is tied to its server's version.
    redis = RedisServer(data.path, "--aof-use-rdb-preamble", "no")
    try:
        reported = asyncio.run(_hold_an_arena(release, data, redis.url, starter.bot))
        _zip_data(release / "data.zip", data, redis.client)
    finally:
        redis.kill()
    _export(release)
    reported["files"] = {each: reports.of_files(release, each) for each in reports.FILES}
    _write_json(release / "reported.json.gz", reported)


def _write_json(path, value):
    _write_gzip(path, [json.dumps(value, indent=1, ensure_ascii=False).encode()])


def _write_gzip(path, lines):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(b"".join(lines), mtime=0))


def _export(release):
    records = (load_record(release / f"records/{name}.json")[0] for name in ("standard", "poker"))
    lines = (line for record in records for line in islice(export_lines(record), 12))
    _write_gzip(release / "export.jsonl.gz", lines)


def _play_locally(records):
    records.mkdir()
    for name, rules in GAMES.items():
        bots = ["counter", "greedy", "random"][: rules.sides]
        short = replace(rules, name=f"short {name}", max_deals=3)
        played = play(*bots, game=short, games=1, seed=1, jobs=1)
        (records / f"{name}.json").write_bytes(seal(played.record).data)
    mirrored = play("greedy", "random", games=2, seed=1, mirrored=True, jobs=1)
    (records / "mirrored.json").write_bytes(seal(mirrored.record).data)


async def _hold_an_arena(release, data, url, bot_file):
    clock, uploads = Time(), UploadFolder(data.uploads)
    clock.seconds = _LONG_AGO
    async with Store(Database(connect(url), clock)) as store:
        await open_store(store)
        rules = load_rules(str(release / "house-rules.toml"))
        await SampleArena(store, clock).fill(uploads, rules, bot_file)
        await back_up(store, uploads, release / "backup.zip")
        for season, name in _ARCHIVES.items():
            lines = [line async for line in exports.archive(store, season)]
            _write_gzip(release / f"{name}.jsonl.gz", lines)
        [poker] = (await matches.list_some(store, "poker")).matches
        (release / "records/poker.json").write_bytes(await matches.record(store, poker.id))
        (release / "records/refereed.json").write_bytes(await matches.record(store, "1-3"))
        names = "".join(f"{line}\n" for line in await surface.present(store))
        (release / "surface.txt").write_text(names, encoding="utf-8")
        return {"at": clock(), "arena": await reports.of_arena(store, uploads, TOKENS.values())}


def _zip_data(path, data, redis):
    """What `arena up` leaves in its folder, but for the logs. Nothing in it is left to expire."""

    def rewritten():
        state = redis.info("persistence")
        return not (state["aof_rewrite_in_progress"] or state["aof_rewrite_scheduled"])

    for key in redis.scan_iter():
        redis.persist(key)
    redis.bgrewriteaof()
    eventually(rewritten, "Redis to write its data")
    redis.shutdown()
    data.organiser_token.write_text(f"{TOKENS['organiser']}\n", encoding="ascii")
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for file in sorted(data.path.rglob("*")):
            if file.is_file() and file.suffix != ".log":
                archive.write(file, file.relative_to(data.path))


if __name__ == "__main__":
    main()
