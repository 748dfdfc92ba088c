"""How each file that we write, and later read, says what it is."""

from msgspec import Struct

from arena.errors import InvalidInput, quoted


class Label(Struct, frozen=True):
    """It is read first and alone, so that no memory is spent on a large file of another kind."""

    kind: str = ""
    format: int = 0

    def check(self, ours: "Label", what: str) -> None:
        """Refuse all but `what`, which this release labels as `ours`, in a format up to that."""
        if self.kind != ours.kind:
            found = quoted(self.kind) if self.kind else "missing"
            raise InvalidInput(f"it is not {what}: its `kind` is {found}, not {ours.kind!r}")
        if self.format < 1:
            raise InvalidInput(f"it is not {what}: its `format` is missing, or below 1")
        if self.format > ours.format:
            raise InvalidInput(
                f"its format is newer than {ours.format}, the latest that this release reads: "
                "upgrade Pinochle Arena"
            )
