from arena.games import Game

FACES = range(1, 7)


class LiarsDice(Game):
    """Everybody rolls in secret, and then bids on all the dice together.

    `bid 3x5` says that there are at least three fives. Each bid is higher than the last, until
    somebody says `liar`. Whichever of those two is right wins a point from the other.
    """

    options = {"seats": 2, "dice": 3}
    worst_score, best_score = -1, 1

    def start(self):
        seats, dice = self.spec.seats, self.spec.options["dice"]
        self.cups = [sorted(self.chance.choice(FACES) for _ in range(dice)) for _ in range(seats)]
        self.bids = [(count, face) for count in range(1, seats * dice + 1) for face in FACES]
        self.bid = None
        self.turn = 0
        self.points = [0] * seats

    def to_move(self):
        return None if any(self.points) else self.turn

    def legal(self):
        higher = [f"bid {n}x{face}" for n, face in self.bids if (n, face) > (self.bid or (0, 0))]
        return ["liar", *higher] if self.bid else higher

    def apply(self, move):
        self.tell(f"move {move}", self.turn)
        if move == "liar":
            count, face = self.bid
            gain = 1 if sum(cup.count(face) for cup in self.cups) < count else -1
            self.points[self.turn], self.points[self.turn - 1] = gain, -gain
        else:
            self.bid = tuple(map(int, move.removeprefix("bid ").split("x")))
            self.turn = (self.turn + 1) % self.spec.seats

    def view(self, seat):
        bid = "The bid is {}x{}.".format(*self.bid) if self.bid else "Nobody has bid."
        return bid if seat is None else f"{bid}\nYour dice: {' '.join(map(str, self.cups[seat]))}"

    def scores(self):
        return self.points
