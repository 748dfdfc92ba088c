"""The bots of a release play at a real arena of this one, on the data folder that it left."""

import shutil
import sys
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import pytest

from arena.rules import GAMES
from arena.v1.uploads_pb2 import TRIAL_STATE_FAILED, TRIAL_STATE_PASSED
from tests.harness import Part, Service
from tests.programs.sources import need_toolchain
from tests.sandbox.bench import working_runtime
from tests.waiting import eventually

pytestmark = pytest.mark.long

PROTOS_BOT = Path(__file__).with_name("protos_bot.py")
ENDED = (TRIAL_STATE_PASSED, TRIAL_STATE_FAILED)


def test_its_stored_uploads_and_bots_that_know_only_its_protos_play_with_no_fault(
    release, reported, tmp_path
):
    working_runtime()
    need_toolchain("c")
    shutil.unpack_archive(release / "data.zip", tmp_path)
    (program := tmp_path / "program").mkdir()
    shutil.copy(release / "protos.binpb", program)
    shutil.copy(PROTOS_BOT, program / "bot")
    stored = [bot["name"] for bot in reported["arena"]["bots"]]
    names = ["afar", "program", *(name for name in ("uploaded", "compiled") if name in stored)]

    with Service(tmp_path, fits=False) as service:
        client = service.client
        service.start_part("workers.runner")
        with chdir(program):
            env = service.env(client.register("afar").token)
            service.callback(Part([sys.executable, "bot"], tmp_path / "afar.log", env).kill)
        eventually(lambda: client.runtime().runtimes, "the runner")
        hash = client.submit(program, "program", entry="bot").version.hash
        eventually(lambda: client.version("program", hash).state in ENDED, "the trial")
        assert not client.version("program", hash).failure

        rules = replace(GAMES["single-pack"], name="short", max_deals=1)
        client.create_league("reunion", rules, move_time=5)
        client.join_league("reunion", names)
        client.create_season("reunion", league="reunion", games=1)
        assert not service.finished("reunion").set_aside
        matches = [client.match(each.id) for each in client.matches("reunion")]

    assert len(matches) == len(names) * (len(names) - 1) // 2 >= 3
    for match in matches:
        assert (list(match.faults), match.reason) == ([], "")
        assert [(game.deals, game.forfeit) for game in match.games] == [(1, "")]
