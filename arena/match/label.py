"""How each file that we write, and later read, says what it is."""

from msgspec import Struct

from arena.errors import InvalidInput


class Label(Struct, frozen=True):
    """It is read first and alone, so that no memory is spent on a large file of another kind."""

    kind: str = ""
    format: int = 0

    def check(self, ours: "Label", what: str) -> None:
        """Refuse all but `what`, which this release labels as `ours`, in a format up to that."""
        if self.kind != ours.kind or self.format < 1:
            raise InvalidInput(f"it is not {what}")
        if self.format > ours.format:
            raise InvalidInput(
                f"its format is newer than {ours.format}, the latest that this release reads: "
                "upgrade Pinochle Arena"
            )
