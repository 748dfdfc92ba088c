"""Bots on one machine, with no server: play a match, compare two bots, check one."""

from arena.local.checking import check
from arena.local.comparing import Comparison, compare
from arena.local.findings import Checked
from arena.local.playing import Played, play
from arena.local.seats.drivers import Question
from arena.local.watchdog import BotStopped

__all__ = ["BotStopped", "Checked", "Comparison", "Played", "Question", "check", "compare", "play"]
