from tests.local.bots import spec

WORDS = ("tournament", spec("Raises"), "greedy", "random", "--game", "single-pack", "--games", 2)


def test_the_tables_and_the_json_say_the_same(offline):
    report = offline.json(*WORDS, "--resume", "run.json")
    assert (report["games"], report["ladder"][-1]["bot"]) == (6, "Raises")
    assert report["cross_table"]["greedy"]["Raises"] == {"won": 2, "drawn": 0, "lost": 0}
    rows = offline.rows(*WORDS, "--resume", "run.json")
    assert rows[0][-1] == str(report["seed"])
    assert [row[:3] for row in rows[3:6]] == [
        [str(rung["place"]), rung["bot"], str(round(rung["elo"]))] for rung in report["ladder"]
    ]
    assert rows[-1] == ["3", "Raises", "0%", "0%"]
