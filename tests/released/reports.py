"""What users are told of the things that they stored, as JSON. A later release may tell more."""

import gzip
from hashlib import sha256
from math import inf
from pathlib import Path
from tempfile import NamedTemporaryFile

import msgspec
import pytest

from arena.files.assignment_file import assignment_arguments, read_assignment_file
from arena.files.export import plain_view, view_of
from arena.files.house_rules import load_rules
from arena.files.records import load_record
from arena.files.season_audit import audit
from arena.files.season_file import read_season_file, season_arguments
from arena.match import unseal
from arena.service import bots, leagues, site
from arena.service.access import ORGANISER, identify
from arena.service.assignments import assignments
from arena.service.exporting import copies, sources
from arena.service.people import actions, courses, owners, roster, tokens
from arena.service.rating import ratings
from arena.service.season import seasons
from arena.service.uploading import uploads
from arena.service.viewing import matches
from arena.v1.assignments_pb2 import AssignmentName
from arena.wire.plain import plain
from arena.wire.requests import season_request


def read_json(path):
    return msgspec.json.decode(gzip.decompress(path.read_bytes()))


def differences(kept, now, where=""):
    """Where `now` does not say all that `kept` does."""
    if isinstance(kept, dict) and isinstance(now, dict):
        for key, value in kept.items():
            if key in now:
                yield from differences(value, now[key], f"{where}/{key}")
            else:
                yield f"{where}/{key} is gone"
    elif isinstance(kept, list) and isinstance(now, list) and len(kept) == len(now):
        for number, pair in enumerate(zip(kept, now, strict=True)):
            yield from differences(*pair, f"{where}/{number}")
    elif now != (pytest.approx(kept, rel=0, abs=0.01) if isinstance(kept, float) else kept):
        yield f"{where} was {kept!r}, and is {now!r}"


async def of_arena(store, folder, held_tokens):
    all_leagues, all_seasons = await leagues.list_all(store), await seasons.list_all(store)
    listed = [await matches.list_some(store, each.name) for each in all_seasons]
    listed += [await matches.list_casual(store, each.name) for each in all_leagues]
    ids = [match.id for page in listed for match in page.matches]
    report = {
        "bots": await bots.list_all(store),
        "leagues": all_leagues,
        "ladders": {each.name: await ratings.ladder(store, each.name) for each in all_leagues},
        "seasons": [await seasons.show(store, each.name, ORGANISER) for each in all_seasons],
        "matches": {id: await matches.show(store, id) for id in ids},
        "records": {id: unseal(data)[1] for id in ids if (data := await store.matches.record(id))},
        "log": [entry async for entry in store.results.entries()],
        "owners": await owners.list_all(store),
        "registration": await owners.registration(store),
        "roster": await roster.list_all(store),
        "actions": await actions.list_some(store, 0, ""),
        "tokens": {
            token: await tokens.describe(store, await identify(store, token))
            for token in held_tokens
        },
        "site": await site.show(store),
        "courses": [await _of_course(store, each) for each in await courses.list_all(store)],
        "arrivals": await store.arrivals.count(inf),
        "uploads": [
            {"version": version, "file": _hash_of_file(folder, version.hash)}
            for bot in await store.bots.all()
            for version in await uploads.list_all(store, bot)
        ],
    }
    return _as_json(report)


async def _of_course(store, course):
    found = await assignments.list_all(store, ORGANISER, course.name)
    names = [AssignmentName(name=each.name, course=course.name) for each in found]
    return {
        "course": course,
        "people": await roster.list_all(store, course.name),
        "assignments": found,
        "marks": [await assignments.marks(store, ORGANISER, each) for each in names],
        "copies": [
            list((await copies.report(store, await sources.work_named(store, each))).groups)
            for each in names
        ],
    }


def _hash_of_file(folder, hash):
    with NamedTemporaryFile() as copy:
        folder.fetch(hash, path := Path(copy.name))
        return sha256(path.read_bytes()).hexdigest()


def of_record(path):
    """It is replayed, move by move."""
    record, digest, turns = load_record(path)
    return _as_json({"terms": record.terms, "digest": digest, "turns": turns})


def of_archive(path):
    """Each of its matches is replayed, and its standings are counted again."""
    heading, found, report, digest = audit(path)
    return _as_json({"heading": heading, "found": found, "report": report, "digest": digest})


def of_season_file(path):
    return _as_json(season_request(**season_arguments(read_season_file(path))))


def of_assignment_file(path):
    return _as_json(assignment_arguments(read_assignment_file(path)))


def of_export(path):
    views = map(view_of, gzip.decompress(path.read_bytes()).splitlines())
    return _as_json([plain_view(view) for view in views])


def of_house_rules(path):
    return _as_json(load_rules(str(path)))


FILES = {
    "records/*.json": of_record,
    "season.jsonl.gz": of_archive,
    "archives/*.jsonl.gz": of_archive,
    "export.jsonl.gz": of_export,
    "assignment.toml": of_assignment_file,
    "season.toml": of_season_file,
    "house-rules.toml": of_house_rules,
}


def of_files(release, pattern):
    return {path.name: FILES[pattern](path) for path in sorted(release.glob(pattern))}


def _as_json(value):
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=plain))
