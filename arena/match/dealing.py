"""Fair cards: every deal follows from a secret that is committed to before the bots add to it."""

from collections.abc import Sequence
from hashlib import sha256
from typing import TypeVar

from msgspec import Struct

from arena.games import Chance

T = TypeVar("T")

SECRET_BYTES = 32
NONCE_BYTES = 64


def commitment_to(secret: str) -> str:
    """The SHA-256 of a secret's bytes. Both are in hexadecimal."""
    return sha256(bytes.fromhex(secret)).hexdigest()


class Dealing(Struct, frozen=True):
    """The source of a match's cards, in hexadecimal: its secret, and each player's nonce."""

    secret: str
    nonces: tuple[str, ...]

    @classmethod
    def from_seed(cls, seed: int, players: int) -> "Dealing":
        """For local play, which must be repeatable. A seed can be guessed: no referee uses one."""
        return cls(sha256(f"seed {seed}".encode()).hexdigest(), ("",) * players)

    def seed(self, attempt: int, game: int, deal: int) -> str:
        """All the chance of one deal follows from this, by `Chance`."""
        return f"{self.secret}/{','.join(self.nonces)}/{attempt}/{game}/{deal}"

    def shuffle(self, pack: Sequence[T], attempt: int, game: int, deal: int) -> list[T]:
        """The pack, top card first."""
        return Chance(self.seed(attempt, game, deal)).shuffled(pack)
