"""A record's file in few bytes, for the store, and back again to the very same bytes.

The cards are left out, as they follow from the secret. The digest is kept, and still covers them.
What has been stored must unpack for ever: to change anything here, add a format.
"""

import re
import zlib
from collections.abc import Iterator
from typing import Any, cast

import msgspec

from arena.errors import InvalidInput
from arena.games.registry import read_rules
from arena.match.dealing import Dealing
from arena.match.terms import Terms

_FORMAT = b"\x01"
_ANY_GAME = b"\x02"
"""The file, deflated. The first format knows Pinochle's moves, and leaves its cards out."""

_COMMON_TEXT = (
    b'"discarded":[{"number":1,"game":"spoiled":true,"forfeit":" reached the limit of faults, 3",'
    b'"faults":[{"seat":0,"move":0,"kind":"timeout","answer":"","reason":"seat 0 had 1.000 s, and '
    b'gave no answer until ","charged_ms":0,"left_ms":11000,"last_charged_ms":0}]'
    b'{"kind":"pinochle-arena match","format":1,"terms":{"match":"","rules":{"name":"partnership",'
    b'"base":"partnership","seats":4,"sides":2,"lowest_rank":"9","copies":2,"packets":[4,4,4],'
    b'"trump_from":"auction","target":1500,"max_deals":50,"heading":"never","card_values":{"ace":'
    b'10,"ten":10,"king":10,"queen":0,"jack":0,"nine":0,"last_trick":10},"meld_values":{"run":'
    b'[150,1500],"royal_marriage":40,"marriage":20,"aces_around":[100,1000],"kings_around":'
    b'[80,800],"queens_around":[60,600],"jacks_around":[40,400],"pinochle":[40,300],"dix":10},'
    b'"run_extras":"cards","meld_needs_trick":false,"min_bid":250,"max_bid":4000,"bid_step":10,'
    b'"high_bid":0,"high_bid_step":0,"all_pass":"stick","needs_marriage":false,"pass_cards":0,'
    b'"may_concede":false,"min_meld":0,"min_trick_points":0,"target_step":0,"free_dix":false,'
    b'"may_claim":false,"late_melds":false,"first_card_melds":false},"players":[{"name":"",'
    b'"version":""}],"games":2,"conditions":{"move_ms":1000,"bank_ms":10000,"fault_limit":3,'
    b'"absence_ms":30000},"mirrored":false,"league":"main","season":"","seating":"team"},'
    b'"commitment":"","dealing":{"secret":"","nonces":["",""]},"games":[{"lineup":[0,1,0,1],'
    b'"deals":[{"attempt":1,"pack":"","moves":"","scores":[],"spent_ms":[],"bank_ms":'
    b'[10000,10000,10000,10000]}],"places":[1,2],"scores":[]}],"absent":[],"reason":"",'
    b'"discarded":[],"digest":"'
)
"""Deflate's dictionary: what stands in it costs a record next to nothing."""

_COMMON_MOVES = (
    *(
        f"{verb} {rank}{suit}"
        for verb in ("play", "give")
        for suit in "SHDC"
        for rank in "ATKQJ987"
    ),
    *(f"trump {suit}" for suit in "SHDC"),
    *(f"bid {points}" for points in range(250, 600, 10)),
    *("pass", "decline"),
)
_CODES = {move: bytes([code]) for code, move in enumerate(_COMMON_MOVES, 0x80)}
"""One byte for each of those. Any other move is in ASCII, with a comma after it."""
_MOVES = {code: move for move, code in _CODES.items()}
_CODED = re.compile(rb"[\x80-\xff]|[^,]*,")


def pack_record(data: bytes) -> bytes:
    """`data` is as `seal` gave it."""
    content = msgspec.json.decode(data)
    if "kind" in content["terms"]["rules"]:
        return _ANY_GAME + zlib.compress(data)
    lines = []
    for _, _, deal in _deals(content):
        moves = deal["moves"].split(", ")
        lines.append(b"".join([_CODES.get(move) or f"{move},".encode() for move in moves]))
        deal["pack"] = deal["moves"] = ""
    deflate = zlib.compressobj(zdict=_COMMON_TEXT)
    # The moves get a block, and so a Huffman code, of their own.
    rest = deflate.compress(msgspec.json.encode(content) + b"\n") + deflate.flush(zlib.Z_BLOCK)
    return _FORMAT + rest + deflate.compress(b"\n".join(lines)) + deflate.flush()


def unpack_record(packed: bytes) -> bytes:
    if packed.startswith(_ANY_GAME):
        return zlib.decompress(packed[1:])
    if not packed.startswith(_FORMAT):
        raise InvalidInput("the record is stored in a form that this release does not know")
    rest, *lines = zlib.decompressobj(zdict=_COMMON_TEXT).decompress(packed[1:]).split(b"\n")
    content = msgspec.json.decode(rest)
    terms = msgspec.convert(content["terms"], Terms, dec_hook=read_rules)
    dealing = msgspec.convert(content["dealing"], Dealing)
    pack = cast(Any, terms.rules).pack
    for index, (game, number, deal) in enumerate(_deals(content)):
        cards = dealing.shuffle(pack, deal["attempt"], terms.cards_of(game), number)
        moves = (_MOVES.get(code) or code[:-1].decode() for code in _CODED.findall(lines[index]))
        deal["pack"], deal["moves"] = " ".join(cards), ", ".join(moves)
    return msgspec.json.encode(content)


def _deals(content: dict[str, Any]) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Each deal, after its game's number and its own."""
    discarded = ((each["number"], each["game"]) for each in content["discarded"])
    for number, game in (*enumerate(content["games"], 1), *discarded):
        for count, deal in enumerate(game["deals"], 1):
            yield number, count, deal
