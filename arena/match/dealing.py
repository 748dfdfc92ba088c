"""Fair cards: every deal follows from a secret that is committed to before the bots add to it."""

from collections.abc import Sequence
from hashlib import sha256, shake_256
from struct import unpack

from msgspec import Struct

from arena.rules import Card

SECRET_BYTES = 32
NONCE_BYTES = 64
_KEY_BYTES = 16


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

    def shuffle(self, pack: Sequence[Card], attempt: int, game: int, deal: int) -> list[Card]:
        """The pack, top card first.

        Each card gets a 128-bit key from SHAKE-256, and the cards are sorted by their keys. Every
        order is equally likely unless two keys are equal, and any language can repeat it.
        """
        source = f"{self.secret}/{','.join(self.nonces)}/{attempt}/{game}/{deal}"
        stream = shake_256(source.encode()).digest(_KEY_BYTES * len(pack))
        keys = list(unpack(f"{_KEY_BYTES}s" * len(pack), stream))
        return [pack[place] for place in sorted(range(len(pack)), key=keys.__getitem__)]
