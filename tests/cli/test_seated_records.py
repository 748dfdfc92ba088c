"""Records of house and mixed matches, as `arena verify` and `arena replay` tell them."""

from arena.match import seal
from tests.match.playing import new_match, seated, spoiled_record


def saved(folder, record):
    (folder / "match.json").write_bytes(seal(record).data)
    return folder / "match.json"


def test_the_house_and_the_game_that_it_spoiled_are_named(terminal, tmp_path):
    file = saved(tmp_path, spoiled_record())
    for command in ("verify", "replay"):
        text = " ".join(terminal.text(command, file).split())
        assert "ann against bob, each partnered by house" in text
        assert "Game 2 was played again after a fault of the house's bot, house[2], in" in text
    report = terminal.json("verify", file)
    assert (report["seating"], report["discarded"], report["attempts"]) == ("house", [2], [1, 2])


def test_a_mixed_forfeit_is_told_as_a_win_of_the_other_three(terminal, tmp_path):
    file = saved(tmp_path, new_match(seated("mixed", 3)).end([1], "bob left"))
    text = terminal.text("replay", file)
    assert "ann, bob, zoë and dee, changing partners" in text
    assert "Game 3 was won by ann, zoë and dee: bob left" in text
