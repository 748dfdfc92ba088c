"""The referee as a process: health, reflection, metrics, its log, and how it starts and stops."""

import json
import re
import socket

import grpc
import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc
from prometheus_client.parser import text_string_to_metric_families

from arena.client import Client
from arena.errors import Unavailable
from benchmarks.fetching import fetch
from tests.harness import Service, free_port
from tests.referee.raw_bot import channel_to, first_legal, opening_with, until
from tests.referee.test_calls import METHODS
from tests.waiting import eventually

pytestmark = pytest.mark.long

SERVICES = {method.containing_service.full_name for method in METHODS.values()}


def connect(club, referee):
    return club.enter_context(channel_to(referee.address))


def serving(channel, service=""):
    reply = health_pb2_grpc.HealthStub(channel).Check(
        health_pb2.HealthCheckRequest(service=service)
    )
    return reply.status == health_pb2.HealthCheckResponse.SERVING


def metrics(referee):
    families = text_string_to_metric_families(fetch(referee.metrics_url))
    return {
        " ".join((sample.name, *sample.labels.values())): sample.value
        for family in families
        for sample in family.samples
    }


def test_every_service_is_healthy_and_an_unknown_one_is_not_found(club):
    channel = connect(club, club.referee)
    eventually(lambda: all(serving(channel, service) for service in ("", *SERVICES)))
    with pytest.raises(grpc.RpcError, match="NOT_FOUND"):
        serving(channel, "arena.v1.Nothing")


def test_reflection_lists_and_describes_every_service(club):
    ask = reflection_pb2.ServerReflectionRequest
    listed, *described = reflection_pb2_grpc.ServerReflectionStub(
        connect(club, club.referee)
    ).ServerReflectionInfo(
        iter([ask(list_services=""), *(ask(file_containing_symbol=each) for each in SERVICES)])
    )
    assert {each.name for each in listed.list_services_response.service} > SERVICES
    files = [
        FileDescriptorProto.FromString(data)
        for reply in described
        for data in reply.file_descriptor_response.file_descriptor_proto
    ]
    methods = {rpc.name for file in files for service in file.service for rpc in service.method}
    assert methods == set(METHODS)


def test_while_redis_is_full_the_referee_says_so_and_then_play_goes_on(club):
    referee, redis = club.referee, club.service.redis.client
    channel = connect(club, referee)
    bot = club.bot(until(lambda turn: len(turn.hand.split()) == 1))
    season = club.season(bot, club.bot())
    bot.held_turn(lambda turn: len(turn.hand.split()) == 1)
    redis.config_set("maxmemory", 1)
    try:
        bot.play_on()
        eventually(lambda: not serving(channel))
        assert metrics(referee)["arena_referee_paused"] == 1
        assert "Redis is full" in referee.logged("play is paused")[-1]["reason"]
        assert not bot.got("game_ends")
    finally:
        redis.config_set("maxmemory", 0)
    eventually(lambda: serving(channel))
    assert not club.match(season).faults
    assert [offer.attempt for offer in bot.got("offers")] == [1]


def test_a_caller_is_not_told_where_redis_is(tmp_path):
    with Service(tmp_path, workers=0) as service, Client(service.endpoint("")) as anyone:
        service.redis.kill()
        with pytest.raises(Unavailable, match=r"cannot use its Redis for now: see its log$"):
            anyone.bots()


def test_the_metrics_and_the_log_tell_of_a_match_and_of_no_card(club):
    referee = club.use_own_referee()
    bot, other = club.bot(opening_with("play AS", "give AS", "?")), club.bot()
    match = club.match(club.season(bot, other, fault_limit=10))
    bot.wait_for("match_ends")
    moves = len(club.record(match).games[0].deals[0].each_move())
    expected = {
        "arena_moves_total": moves,
        "arena_move_duration_seconds_count": moves,
        "arena_faults_total illegal": 2,
        "arena_faults_total malformed": 1,
        "arena_faults_total timeout": 0,
        "arena_referee_tables": 0,
        "arena_referee_bots": 2,
        "arena_referee_paused": 0,
    }
    assert expected.items() <= metrics(referee).items()

    log = referee.log_file.read_text()
    _, *lines = map(json.loads, log.splitlines())
    assert [(line["event"], line["match"], line.get("kind")) for line in lines] == [
        ("first fault", match.id, "illegal"),
        ("first fault", match.id, "malformed"),
        ("match finished", match.id, None),
    ]
    assert not re.search(r"\b[ATKQJ9][SHDC]\b", log)


def test_a_drain_finishes_the_deal_in_play_and_another_referee_goes_on_from_there(club):
    def mid_deal(turn):
        return len(turn.hand.split()) == 6

    referee = club.use_own_referee()
    channel = connect(club, referee)
    bots = bot, _ = club.bot(until(mid_deal)), club.bot()
    season = club.season(*bots, game="four-handed", deals=2)
    bot.held_turn(mid_deal)
    referee.process.terminate()
    eventually(lambda: not serving(channel))
    bot.play_on()
    assert bot.stream.ending() == (grpc.StatusCode.UNAVAILABLE, "the referee is stopping")
    assert referee.process.wait(60) == 0
    [first], [end] = bot.got("offers"), bot.wait_for("match_ends")
    assert (end.finished, end.reason) == (False, "the referee is stopping")

    for each in bots:
        each.stream.cut()
        each.address, each.script = club.service.referees[0].address, first_legal
        each.connect()
    match = club.match(season)
    [second] = bot.got("offers")
    assert (second.match, second.commitment, second.attempt) == (first.match, first.commitment, 2)
    assert [deal.attempt for deal in club.record(match).games[0].deals] == [1, 2]
    assert not match.faults


@pytest.mark.parametrize("variable", ["ARENA_PORT", "ARENA_METRICS_PORT"])
def test_a_port_in_use_is_named_in_the_last_line_of_the_log(club, variable):
    port = club.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
    ports = {"ARENA_PORT": free_port(), "ARENA_METRICS_PORT": free_port(), variable: port}
    referee = club.service.start_part("referee", **ports)
    assert referee.process.wait(60) == 1
    last = json.loads(referee.log_file.read_text().splitlines()[-1])["event"]
    assert str(port) in last
    assert last.endswith(f"Set {variable}")
