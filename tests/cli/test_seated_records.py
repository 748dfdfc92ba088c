"""Records of house and mixed matches, as `arena verify` and `arena replay` tell them."""

from arena.match import seal
from tests.match.playing import new_match, seated, spoiled_record


def saved(folder, record):
    (folder / "match.json").write_bytes(seal(record).data)
    return folder / "match.json"


def test_the_house_and_the_game_that_it_spoiled_are_named(offline, tmp_path):
    file = saved(tmp_path, spoiled_record())
    for command in ("verify", "replay"):
        text = " ".join(offline.text(command, file).split())
        assert "ann against bob, each partnered by house" in text
        assert "Game 2 was played again after a fault of the house's bot, house[2], in" in text
    report = offline.json("verify", file)
    assert (report["seating"], report["discarded"], report["attempts"]) == ("house", [2], [1, 2])


def test_a_discarded_game_is_replayed_on_request_and_never_exported(offline, tmp_path):
    record = spoiled_record()
    file, [spoiled] = saved(tmp_path, record), record.discarded
    assert offline.json("replay", file, "--game", 1)["discarded"] == [2]
    [game] = offline.json("replay", file, "--discarded", 1)["games"]
    moments = game["deals"][-1]["moments"]
    assert [each["move"] for each in moments[1:]] == [*spoiled.game.deals[-1].each_move(), None]
    assert "Game 2 was broken off" in offline.text("replay", file, "--discarded", 1)
    [fault] = offline.json("replay", file, "--discarded", 1, "--faults")
    assert offline.json("replay", file, "--discarded", 1, "--fault", 1).items() > fault.items()
    assert (fault["bot"], fault["game"]) == ("house", 2)
    assert "has 1 discarded game" in offline.refusal("replay", file, "--discarded", 2)
    _, lines, notice = offline.run("export", file, "-o", "-")
    kept = [deal for game in record.games for deal in game.deals]
    assert len(lines.splitlines()) == sum(len(deal.each_move()) for deal in kept)
    assert "Left out 1 game that had to be played again" in notice


def test_a_mixed_forfeit_is_told_as_a_win_of_the_other_three(offline, tmp_path):
    file = saved(tmp_path, new_match(seated("mixed", 3)).end([1], "bob left"))
    text = offline.text("replay", file)
    assert "ann, bob, zoë and dee, changing partners" in text
    assert "Game 3 was won by ann, zoë and dee: bob left" in text
