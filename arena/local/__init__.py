"""Bots on one machine, with no server: play, rank, compare, check, tune and review."""

from arena.league.review import Review
from arena.local.checking import check
from arena.local.checkpoints import Checkpoint
from arena.local.comparing import Comparison, compare
from arena.local.findings import Checked
from arena.local.playing import Played, play
from arena.local.reviewing import game_at, review
from arena.local.seats.drivers import Question
from arena.local.tournaments import Tournament, tournament
from arena.local.tuning import Tuning, tune
from arena.local.watchdog import BotStopped

__all__ = [
    "BotStopped",
    "Checked",
    "Checkpoint",
    "Comparison",
    "Played",
    "Question",
    "Review",
    "Tournament",
    "Tuning",
    "check",
    "compare",
    "game_at",
    "play",
    "review",
    "tournament",
    "tune",
]
