"""A game that can be made to break the contract in each way."""

import os
import random
import time

from arena.games import Game


class Flawed(Game):
    """Each seat takes one or two in turn, for twenty moves. The scores have halves."""

    options = {"flaw": "", "seats": 2}
    hidden = has_chance = False
    worst_score = 0

    def start(self):
        self.taken, self.moves, self.looks = [0] * self.spec.seats, 0, 0

    def __len__(self):
        """This is no flaw, although it makes a new game false in Python."""
        return self.moves

    def flaw(self, name):
        return self.spec.options["flaw"] == name and self.moves >= 10

    def to_move(self):
        if self.flaw("seat"):
            return 7
        return (
            None if self.moves == 20 and not self.flaw("endless") else self.moves % self.spec.seats
        )

    def legal(self):
        if self.flaw("stuck"):
            return []
        if self.flaw("set"):
            return list({f"take {count}" for count in range(30)})
        return ["take 1", "take 1" if self.flaw("twins") else "take 2"]

    def apply(self, move):
        if self.flaw("raise"):
            raise KeyError("no such pile")
        if self.flaw("hang"):
            time.sleep(600)
        if self.flaw("crash"):
            os._exit(9)
        if self.flaw("chance"):
            self.chance.choice([1, 2])
        if self.flaw("print"):
            print("thinking")
        self.taken[self.to_move()] += int(move.split()[1]) + self.flaw("random") * random.random()
        self.moves += 1

    def view(self, seat):
        self.looks += self.flaw("looks")
        return f"taken {self.taken}\nlooks {self.looks}"

    def scores(self):
        return [-1 if self.flaw("worse") else each / 2 for each in self.taken]

    def draw(self, reveal):
        return "<p>" if self.flaw("drawing") else ""

    @classmethod
    def luck(cls, record, game):
        flaw = record.terms.rules.options["flaw"]
        if flaw == "luck exits":
            raise SystemExit
        return {"luck nan": [float("nan"), 0], "luck short": [0.1]}.get(flaw, [0.25, -0.25])
