"""One match: its terms, dealing, clocks, faults and record. No I/O: time is always passed in."""

from arena.match.dealing import NONCE_BYTES, SECRET_BYTES, Dealing, commitment_to
from arena.match.hindsight import Decision, decisions
from arena.match.match import MOST_REPLAYS, Match, kept_games
from arena.match.packing import pack_record, unpack_record
from arena.match.record import DealRecord, Discarded, Fault, FaultKind, GameRecord, Record
from arena.match.record_file import seal, unseal
from arena.match.settings import Conditions, MatchSettings, Seating, settings_of
from arena.match.terms import LOCAL_MATCH, Player, Terms
from arena.match.timed_game import TimedGame
from arena.match.verifying import verify

__all__ = [
    "LOCAL_MATCH",
    "MOST_REPLAYS",
    "NONCE_BYTES",
    "SECRET_BYTES",
    "Conditions",
    "DealRecord",
    "Dealing",
    "Decision",
    "Discarded",
    "Fault",
    "FaultKind",
    "GameRecord",
    "Match",
    "MatchSettings",
    "Player",
    "Record",
    "Seating",
    "Terms",
    "TimedGame",
    "commitment_to",
    "decisions",
    "kept_games",
    "pack_record",
    "seal",
    "settings_of",
    "unpack_record",
    "unseal",
    "verify",
]
