"""Bots of every kind in games other than Pinochle, on the real stack."""

from pathlib import Path

import pytest

from arena.files.starter import write_starter
from arena.games import find_game
from arena.match import decisions, unseal, verify
from tests.end_to_end.test_uploads import finished, upload
from tests.programs.sources import need_toolchain
from tests.sandbox.bench import working_runtime
from tests.waiting import eventually

pytestmark = pytest.mark.long

MCTS = Path(__file__).parents[2] / "examples/mcts/bot.py"
POKER = "openspiel:leduc_poker"
OVER_GRPC = f"""\
from arena.sdk import Bot, run

class Caller(Bot):
    games = ["{POKER}"]

    def move(self, view):
        assert "Private" in view.text
        return "Call"

run(Caller)
"""


def test_mcts_tops_a_connect_four_ladder(arena):
    arena.start_bot("mcts", f"{MCTS}:Mcts")
    arena.start_bot("hasty", f"{MCTS}:Hasty")
    arena.run("league", "create", "drop", "--game", "openspiel:connect_four")
    with arena.client() as client:
        eventually(
            lambda: {"mcts", "hasty"} <= {each.name for each in client.bots() if each.online}
        )
        assert "greedy" in arena.run("league", "join", "drop", "greedy", check=False).stderr
        client.join_league("drop", ["random", "hasty", "mcts"])
        client.create_season("drop", league="drop", games=16)
        assert not any(match.faults for match in finished(client, "drop"))

        def rungs():
            now = client.ladder("drop").rungs
            return [rung.games for rung in now] == [32] * 3 and now

        assert [rung.bot for rung in eventually(rungs, "ratings")] == ["mcts", "hasty", "random"]


def test_uploads_play_a_mirrored_season_of_chance_and_then_a_remote_program(arena, tmp_path):
    working_runtime()
    need_toolchain("c")
    game = find_game(POKER)
    python, c = (write_starter(each, tmp_path, each, game).bot for each in ("python", "c"))
    (program := tmp_path / "program").write_text(f"#!/runtime/bin/python\n{OVER_GRPC}")
    arena.start_bot("remote", c)

    def season(name, bots, *flags):
        arena.run("league", "create", name, "--game", POKER, *flags)
        client.join_league(name, bots)
        client.create_season(name, league=name, games=2)
        matches = finished(client, name)
        assert {(match.reason, len(match.faults)) for match in matches} == {("", 0)}
        return [unseal(client.record(match.id))[0] for match in matches]

    with arena.client() as client:
        upload(client, python=python, c=c, grpc=program)
        records = season("mirrored", ["python", "c", "grpc"], "--mirrored", "--admit", "uploads")
        assert len(records) == 3
        for record in records:
            verify(record)
            one, other = (next(decisions(record, number)).view for number in (1, 2))
            assert one.text == other.text
            assert record.games[0].lineup == record.games[1].lineup[::-1]
        eventually(lambda: any(each.online for each in client.bots() if each.name == "remote"))
        assert len(season("open", ["python", "grpc", "remote", "random"])) == 6
