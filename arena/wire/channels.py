"""Channels, and the settings by which both ends notice within seconds that one has gone silent."""

from collections.abc import Iterator
from typing import Any

import grpc

from arena.units import MIB
from arena.wire.tls import Tls

PING_SECONDS = 2
SILENCE_SECONDS = 2 * PING_SECONDS + 1
"""A connection that carries nothing for this long has been closed by both ends."""

_CHUNK_BYTES = 64 * 1024
_PLAY_WINDOW_BYTES = 4 * MIB

_KEEPALIVE = [
    ("grpc.keepalive_time_ms", PING_SECONDS * 1000),
    ("grpc.keepalive_timeout_ms", PING_SECONDS * 1000),
    ("grpc.http2.ping_timeout_ms", PING_SECONDS * 1000),
    ("grpc.http2.max_pings_without_data", 0),
]

CHANNEL_OPTIONS = [
    *_KEEPALIVE,
    # A proxy would capture local addresses, and cut long streams.
    ("grpc.enable_http_proxy", 0),
    # Left alone, a channel's wait between attempts grows to two minutes.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 500),
    # Otherwise all channels of a process to one address share a connection, and its fate.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.max_receive_message_length", 64 << 20),
]

SERVER_OPTIONS = [
    *_KEEPALIVE,
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 500),
    # Otherwise a second server on the same port starts without a word, and takes half the calls.
    ("grpc.so_reuseport", 0),
]


def in_chunks(data: bytes) -> Iterator[bytes]:
    """For a long answer, of which a client lets one message and 64 KiB be on their way.

    More could fill a proxy before a slow link, and a socket that takes nothing for as long as a
    ping may wait is closed.
    """
    return (data[start : start + _CHUNK_BYTES] for start in range(0, len(data), _CHUNK_BYTES))


def open_channel(address: str, tls: Tls | None) -> grpc.Channel:
    """For calls other than play, whose answers may be long."""
    options = _options(address, tls)
    if not tls:
        return grpc.insecure_channel(address, options)
    return grpc.secure_channel(address, _credentials(tls), options)


def open_aio_channel(address: str, tls: Tls | None) -> grpc.aio.Channel:
    """For play, where the turns of all a bot's tables may be on their way at once."""
    options = [*_options(address, tls), ("grpc.http2.lookahead_bytes", _PLAY_WINDOW_BYTES)]
    if not tls:
        return grpc.aio.insecure_channel(address, options)
    return grpc.aio.secure_channel(address, _credentials(tls), options)


def _credentials(tls: Tls) -> grpc.ChannelCredentials:
    authorities = tls.authorities()
    return grpc.ssl_channel_credentials(authorities.encode() if authorities else None)


def _options(address: str, tls: Tls | None) -> list[tuple[str, Any]]:
    # gRPC would size its window by pings. On a slow link they time out behind the data, and at a
    # referee with a thousand bots they are a third of all packets.
    options = [*CHANNEL_OPTIONS, ("grpc.http2.bdp_probe", 0)]
    if address.startswith("unix:"):
        # A sandboxed bot is frozen between a ping and its reply, and would drop a good stream.
        return [option for option in options if option not in _KEEPALIVE]
    named = [("grpc.ssl_target_name_override", tls.name)] if tls and tls.name else []
    return [*options, *named]
