"""The stated limits. Each can be set by a variable such as `ARENA_MAX_TABLES`."""

from dataclasses import dataclass
from functools import cache

from arena.environment import fields_set
from arena.units import MIB


@dataclass(frozen=True)
class Limits:
    frame_bytes: int = MIB
    """The size of a frame from a bot."""
    tables: int = 4096
    """Tables at which one bot sits at once."""
    request_bytes: int = 4096
    """The size of a hello, and of any request but those of staff."""
    open_calls: int = 64
    """Calls and streams open at a referee by one bot's token, or from one host with no token."""
    stray_per_second: int = 1000
    """Empty frames from one bot, and answers beyond one for each turn that it was sent."""
    file_bytes: int = 5 * MIB
    """The size of a settings file or a class list."""
    roster_rows: int = 10_000
    """People in a class list."""
    workbook_bytes: int = 50 * MIB
    """The size of a class list in xlsx, unpacked."""
    record_bytes: int = 256 * MIB
    """The size of a match record that is read from a file."""
    fixtures: int = 1_000_000
    """Fixtures in a season."""
    games: int = 10_000
    """Games in a league's match."""
    challenges: int = 50
    """Challenges by one bot in a day."""
    challenge_games: int = 24
    """Games in a challenge."""
    open_challenges: int = 3
    """Challenges to one bot that have not ended. A sample bot takes any number."""
    practice_games: int = 5
    """Practice games in play of one person, or from one host with no token."""
    all_practice_games: int = 200
    """Practice games in play. Visitors with no token have at most half."""
    practice_idle_seconds: int = 3600
    """How long a practice game waits for a move."""
    frozen_practice_games: int = 4
    """Practice games whose sandboxes a runner keeps between turns."""
    calls_per_second: int = 100
    """Calls by one bot's token, or from one host with no token. A stream of play is one call."""
    upload_bytes: int = 100 * MIB
    """The size of an upload, packed."""
    unpacked_bytes: int = 500 * MIB
    """The size of an upload's files."""
    upload_files: int = 10_000
    """Files in an upload."""
    stored_bytes: int = 2048 * MIB
    """All the uploads of one owner, or of one bot that has no owner."""
    trials: int = 3
    """Uploads of one bot whose trials have not ended."""
    open_uploads: int = 4
    """Uploads under way at a referee by one owner's or bot's token."""
    stall_seconds: int = 30
    """How long an upload may send nothing."""
    log_bytes: int = 16 * 1024
    """What is kept of a bot's output in one game or trial."""
    logs: int = 50
    """Logs kept for one bot."""
    owners: int = 1000
    """Owners that there may be before nobody more can sign up. The organiser can still add them."""
    guesses: int = 10
    """Wrong invitation codes from one host in a minute."""
    tokens: int = 20
    """Tokens of one bot, one owner or the organiser."""
    sessions: int = 20
    """Browsers in which one holder is signed in. One more signs the oldest out."""
    team_changes: int = 20
    """Times that a student may have changed team, and still do so themselves."""
    retired_bots: int = 100
    """Retired bots of one owner, past which they count against the quota."""
    actions: int = 100_000
    """The organiser's actions that are kept."""


@cache
def limits() -> Limits:
    """The limits in force in this process."""
    return Limits(**fields_set(Limits, "ARENA_MAX_", least=1))
