"""A sound bot to upload. It plays one game, so that its trial is short."""

from sample_bots import Greedy


class Steady(Greedy):
    games = ("partnership",)
