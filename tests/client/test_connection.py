import json
from threading import Event

import grpc
import pytest

from arena.client import Client, connection
from arena.errors import ArenaError, NotFound, Unavailable
from arena.v1.bots_pb2 import Bot, ListBotsResponse, RegisterBotResponse
from arena.wire.endpoint import Endpoint
from tests.client.stand_in import StandIn, dead_address

ADA = [Bot(name="ada")]


def sound():
    return StandIn(
        ListBots=lambda _: ListBotsResponse(bots=ADA),
        RegisterBot=lambda _: RegisterBotResponse(name="ada", token="t"),
    )


def doing(act):
    return StandIn(ListBots=act, RegisterBot=act)


def hang(context):
    ended = Event()
    if context.add_callback(ended.set):
        ended.wait()
    return ListBotsResponse()


def dying():
    def die(context):
        server.stop()
        return hang(context)

    server = doing(die)
    return server


def client_of(*addresses, **options):
    return Client(Endpoint(addresses), **options)


def test_an_unreachable_arena_gives_one_line_with_every_address_and_the_cure():
    with dead_address() as one, dead_address() as two, client_of(one, two) as client:
        for call in (client.bots, lambda: client.register("ada"), lambda: client.record("1-1")):
            with pytest.raises(Unavailable) as caught:
                call()
            assert str(caught.value) == (
                f"cannot reach an arena at {one} or {two}: "
                "if it is not just restarting, start one with `arena up`, or check ARENA_URL"
            )


@pytest.mark.parametrize("silent", [False, True])
def test_reads_and_writes_pass_over_an_address_that_cannot_be_reached(silent, monkeypatch):
    monkeypatch.setattr(connection, "SILENCE_SECONDS", 1)
    with (
        dead_address(silent=silent) as dead,
        sound() as live,
        client_of(dead, live.address) as client,
    ):
        assert client.register("ada").token == "t"
        assert client.bots() == ADA
        assert live.calls == ["RegisterBot", "ListBots"]


def test_a_read_that_is_cut_off_goes_to_the_next_address():
    with dying() as first, sound() as second, client_of(first.address, second.address) as client:
        assert client.bots() == ADA
        assert first.calls == second.calls == ["ListBots"]


def test_a_write_that_is_cut_off_is_never_repeated():
    with dying() as first, sound() as second, client_of(first.address, second.address) as client:
        with pytest.raises(Unavailable, match=f"lost .* {first.address}; see whether the change"):
            client.register("ada")
        assert (first.calls, second.calls) == (["RegisterBot"], [])


def test_a_write_goes_to_the_next_address_if_the_first_died_since_the_last_call():
    with sound() as first, sound() as second, client_of(first.address, second.address) as client:
        client.bots()
        first.stop().wait()
        client.register("ada")
        assert (first.calls, second.calls) == (["ListBots"], ["RegisterBot"])


def test_a_write_passes_over_a_server_that_is_stopping_and_cancels_its_calls():
    def cancel(context):
        context.abort(grpc.StatusCode.CANCELLED, "")

    with (
        StandIn(Check=cancel, RegisterBot=cancel) as first,
        sound() as second,
        client_of(first.address, second.address) as client,
    ):
        client.register("ada")
        assert (first.calls, second.calls) == (["Check"], ["RegisterBot"])


def test_a_refusal_is_final_and_keeps_its_kind_on_one_line():
    with (
        doing(lambda context: context.abort(grpc.StatusCode.NOT_FOUND, "no such\nbot")) as first,
        sound() as second,
        client_of(first.address, second.address) as client,
    ):
        with pytest.raises(NotFound, match=r"^no such bot$"):
            client.bots()
        assert second.calls == []


def test_a_referee_that_cannot_serve_is_quoted():
    with (
        doing(lambda context: context.abort(grpc.StatusCode.UNAVAILABLE, "Redis is full")) as full,
        client_of(full.address) as client,
        pytest.raises(Unavailable, match=r"^Redis is full$"),
    ):
        client.bots()


def test_a_call_that_is_never_answered_ends_at_its_deadline():
    with doing(hang) as server, client_of(server.address, timeout=0.1) as client:
        for call in (client.bots, lambda: client.register("ada")):
            with pytest.raises(Unavailable, match=f"{server.address} did not answer in time"):
                call()


def test_another_kind_of_server_is_named_as_such():
    with (
        StandIn() as other,
        client_of(other.address) as client,
        pytest.raises(ArenaError, match=f"{other.address} is no arena"),
    ):
        client.bots()


def test_an_arena_found_through_its_folder_is_followed_to_a_new_port(tmp_path, monkeypatch):
    monkeypatch.delenv("ARENA_URL", raising=False)
    monkeypatch.setenv("ARENA_DATA", str(tmp_path))
    (tmp_path / "organiser.token").write_text("t")
    with dead_address() as old, sound() as new:
        (tmp_path / "endpoints.json").write_text(json.dumps({"grpc": old}))
        with Client() as client:
            (tmp_path / "endpoints.json").write_text(json.dumps({"grpc": new.address}))
            with pytest.raises(Unavailable):
                client.bots()
            assert client.bots() == ADA
