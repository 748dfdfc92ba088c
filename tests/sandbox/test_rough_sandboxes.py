import gc
import textwrap

import pytest

from tests.sandbox.bench import by_hand, moving
from tests.sandbox.rig import descriptors
from tests.waiting import until

# Each passes only the limit that it names: of two, either might be noticed first.
ROUGH = {
    "empty frames": ("for _ in range(200): line.send()", "64 messages"),
    "answers to nothing": ("line.send(answers=[Answer(turn=9)] * 200)", "64 messages"),
    "a frame that is no frame": ("line.out.put(b'\\xff' * 10)", "a frame that cannot be read"),
    "a huge frame": ("line.send(answers=[Answer(error='x' * 2**22)])", "65,536 bytes"),
    "streams": ("lines = [Line() for _ in range(50)]", "8 calls"),
    "calls to no method": (
        "calls = [channel.unary_unary('/no/Method').future(b'') for _ in range(50)]",
        "8 calls",
    ),
    "connections": ("while True: socket.socket(socket.AF_UNIX).connect_ex(PATH)", "8 connections"),
    "pings": (
        r"""
        (raw := socket.socket(socket.AF_UNIX)).connect(PATH)
        raw.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes([0, 0, 0, 4, 0, 0, 0, 0, 0]))
        raw.send((bytes([0, 0, 8, 6, 1, 0, 0, 0, 0]) + bytes(8)) * 10_000)
        """,
        "65,536 bytes",
    ),
}


@pytest.mark.long
@pytest.mark.parametrize("kind", ROUGH)
async def test_a_sandbox_that_floods_its_socket_loses_its_game(bench, kind):
    code, limit = ROUGH[kind]
    game = await bench.game(by_hand(f"(line := Line()).turn()\n{textwrap.dedent(code)}"))
    assert limit in (await game.turn()).error
    assert limit in (await game.turn()).error


@pytest.fixture
def no_collector():
    """The garbage collector would close a leaked socket, but only by luck."""
    gc.disable()
    yield
    gc.enable()


async def test_a_flood_harms_no_other_seat_and_leaves_nothing_open(bench, no_collector):
    await (sound := await bench.game(moving("pass"))).turn()
    rough = await bench.prepared(bench.slot, by_hand(ROUGH["connections"][0]))
    held = descriptors()
    for _ in range(3):
        assert (await bench.game_of(rough).turn()).error
    assert (await sound.turn()).move
    await until(lambda: descriptors() <= held)


async def test_a_sandbox_is_refused_without_its_token_or_with_compression(bench):
    game = await bench.game(
        by_hand("""
        print(Line(token="another's").frames.code().name)
        print(Line(compression=grpc.Compression.Gzip).frames.code().name)
        (line := Line()).answer(line.turn())
        """)
    )
    assert (await game.turn()).move
    await until(lambda: game.seat.output.split() == ["UNAUTHENTICATED", "UNIMPLEMENTED"])


async def test_a_sandbox_that_stops_reading_only_runs_out_of_time(bench):
    game = await bench.game(by_hand("Line().turn(); os.kill(os.getpid(), 19)"))
    for _ in range(3):
        answer = await game.turn(0.05)
        assert answer.time_taken > 0.05
        assert not answer.move
