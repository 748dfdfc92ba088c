"""The entries of the results log, as they are stored: JSON, which for a result is deflated.

What has been stored must unpack for ever: to change the dictionary, add a format.
"""

import zlib

import msgspec

from arena.league import Luck, Result, Void

LogEntry = Result | Void | Luck

_FORMAT = b"\x01"
_WINDOW_BITS = -10
"""Negative for no header. A small window, like little memory, is quicker to set up."""
_COMMON_TEXT = (
    b'"rated":false,"sides":[0,0,1,1]},"set_aside":"'
    b'{"kind":"result","match":"0-","league":"1","season":"","entrants":[{"bot":"","version":""},'
    b'{"bot":"","version":""}],"games":[{"places":[1,2],"scores":[],"deals":,"rated":true},'
    b'{"places":[2,1],"scores":[],"deals":,"rated":true}],"faults":[0,0],"began":1,"ended":1,'
    b'"digest":"","conduct":[['
)
"""Deflate's dictionary: what stands in it costs a result next to nothing."""

_decode = msgspec.json.Decoder(LogEntry).decode


def pack_result(result: Result) -> bytes:
    deflate = zlib.compressobj(wbits=_WINDOW_BITS, memLevel=4, zdict=_COMMON_TEXT)
    return _FORMAT + deflate.compress(msgspec.json.encode(result)) + deflate.flush()


def unpack_entry(stored: bytes) -> LogEntry:
    if stored.startswith(_FORMAT):
        stored = zlib.decompressobj(_WINDOW_BITS, zdict=_COMMON_TEXT).decompress(stored[1:])
    entry: LogEntry = _decode(stored)
    return entry
