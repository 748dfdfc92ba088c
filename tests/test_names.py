import pytest

from arena.errors import InvalidInput
from arena.names import check_name, fold


@pytest.mark.parametrize("name", ["a", "x" * 40, "Пиноль", "機械 2", "می\u200cخواهم", "<b>{0}: 🂡"])
def test_a_name_may_be_in_any_script(name):
    assert check_name(f" {name}\n") == name


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        (" ", "empty"),
        ("\u200d", "empty"),
        ("x" * 41, "at most 40"),
        ("a,b", "comma"),
        ("a，b", "comma"),
        ("a\nb", "printable"),
        ("\x1b[31m", "printable"),
        ("\u202eevil", "printable"),
    ],
)
def test_a_bad_name_is_refused_in_one_line(name, cause):
    with pytest.raises(InvalidInput, match=cause) as refusal:
        check_name(name)
    assert str(refusal.value).isprintable()


@pytest.mark.parametrize(
    "spellings", [("Ace", "ＡＣＥ", "a\u200dce"), ("Straße", "STRASSE"), ("é", "E\u0301")]
)
def test_spellings_of_one_name_fold_alike(spellings):
    assert len(set(map(fold, spellings))) == 1
