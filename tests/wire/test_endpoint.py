import pytest

from arena.errors import InvalidInput, Unauthenticated, Unavailable
from arena.wire.endpoint import Endpoint


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "endpoints.json").write_text('{"grpc": "127.0.0.1:7"}')
    (tmp_path / "organiser.token").write_text("secret\n")
    monkeypatch.setenv("ARENA_DATA", str(tmp_path))
    for name in ("ARENA_URL", "ARENA_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path


def test_the_data_folder_makes_its_reader_the_organiser_but_never_a_bot():
    assert Endpoint.find() == Endpoint(("127.0.0.1:7",), "secret")
    assert Endpoint.find(as_organiser=False).token == ""
    assert "secret" not in repr(Endpoint.find())


def test_the_folders_token_is_never_sent_elsewhere(monkeypatch):
    monkeypatch.setenv("ARENA_URL", "club.example:9")
    assert Endpoint.find() == Endpoint(("club.example:9",), "")


@pytest.mark.parametrize(
    ("url", "addresses"),
    [
        ("club.example", ("club.example:50051",)),
        (" grpc://club.example:9/ ", ("club.example:9",)),
        ("[::1]:9, b:8", ("[::1]:9", "b:8")),
    ],
)
def test_an_address_is_read_as_people_write_it(monkeypatch, url, addresses):
    monkeypatch.setenv("ARENA_URL", url)
    assert Endpoint.find().addresses == addresses


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [("ARENA_URL", "a b", InvalidInput), ("ARENA_TOKEN", "x\ny: z", Unauthenticated)],
)
def test_what_cannot_go_into_a_header_is_refused(monkeypatch, name, value, error):
    monkeypatch.setenv(name, value)
    with pytest.raises(error):
        Endpoint.find()


def test_a_folder_with_no_arena_says_how_to_start_one(folder):
    (folder / "endpoints.json").unlink()
    with pytest.raises(Unavailable, match="arena up"):
        Endpoint.find()
