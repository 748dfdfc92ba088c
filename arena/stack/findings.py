"""What `arena doctor` reports: how a check came out, and the fix."""

from dataclasses import dataclass
from typing import Literal, NamedTuple


class Finding(NamedTuple):
    check: str
    state: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    fix: str = ""


@dataclass(frozen=True)
class Check:
    name: str

    def ok(self, detail: str) -> Finding:
        return Finding(self.name, "ok", detail)

    def skipped(self, detail: str) -> Finding:
        return Finding(self.name, "skipped", detail)

    def warning(self, detail: str, fix: str) -> Finding:
        return Finding(self.name, "warning", detail, fix)

    def failed(self, detail: str, fix: str) -> Finding:
        return Finding(self.name, "failed", detail, fix)

    def failed_with(self, message: object, otherwise: str) -> Finding:
        """From a message of the form "cause: fix". One with no fix of its own gets the other."""
        cause, _, fix = str(message).partition(": ")
        return self.failed(cause, fix or otherwise)
