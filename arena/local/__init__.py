"""Bots on one machine, with no server: play a match, compare two bots, check one."""

from arena.local.checking import Checked, check
from arena.local.comparing import Comparison, compare
from arena.local.playing import Played, play
from arena.local.post_mortem import BotStopped
from arena.local.tables.chairs import Question

__all__ = ["BotStopped", "Checked", "Comparison", "Played", "Question", "check", "compare", "play"]
