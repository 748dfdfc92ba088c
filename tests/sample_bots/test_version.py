from arena.sdk import load_bot, version_of
from sample_bots import Counter, Greedy, RandomBot, Search
from sample_bots.version import VERSION, hash_of


def test_the_samples_are_found_by_name_and_labelled_by_their_package():
    bots = [load_bot(name) for name in ("random", "greedy", "counter", "search")]
    assert bots == [RandomBot, Greedy, Counter, Search]
    assert {version_of(bot) for bot in bots} == {VERSION}


def test_the_label_changes_with_any_module_but_not_with_line_endings(tmp_path):
    (tmp_path / "bot.py").write_bytes(b"import bidding\n")
    labels = []
    for source in (b"CAUTION = 0.2\n", b"CAUTION = 0.2\r\n", b"CAUTION = 0.3\n"):
        (tmp_path / "bidding.py").write_bytes(source)
        labels.append(hash_of(tmp_path))
    assert labels[0] == labels[1] != labels[2]


def test_a_bot_built_on_a_sample_has_a_label_of_its_own():
    class Bolder(Counter):
        pass

    class Labelled(Counter):
        version = "2"

    assert version_of(Bolder) not in ("", VERSION)
    assert version_of(Labelled) == "2"
