"""The mail-merge file of an import, which has the only copy of its tokens.

It is written before the arena hears of them, under a name that says so, and is given its proper
name once the arena has confirmed. An import that was cut off is thus taken up by the next.
"""

import csv
import io
import shlex
from collections.abc import Iterable
from itertools import count
from pathlib import Path
from typing import NamedTuple, Self

from arena.errors import Refused
from arena.files.saving import saving
from arena.files.spreadsheet import csv_bytes
from arena.files.text import read_text, shown
from arena.links import sign_in_link
from arena.names import fold, safe_name
from arena.v1.roster_pb2 import Person


class LoginRow(NamedTuple):
    name: str
    email: str
    student_id: str
    section: str
    team: str
    bot: str
    token: str
    login: str
    submit: str
    course: str = ""
    sign_in: str = ""
    """A link to the site."""

    @classmethod
    def of(cls, person: Person, token: str, url: str, site: str, course: str) -> Self:
        """`url` is for `arena login`, and `site` is the web site's address, if it is known."""
        details = (getattr(person, field) for field in cls._fields[: cls._fields.index("token")])
        commands = f"arena login --token {token} {shlex.quote(url)}", "arena bot submit my_bot.py"
        return cls._make((*details, token, *commands, course, sign_in_link(site, token)))

    @property
    def who(self) -> tuple[str, ...]:
        """The same once it has been saved and read, which may put a `'` before a cell."""
        return tuple(each.lstrip("'") for each in (self.name, self.email, self.student_id))


def logins_csv(logins: Iterable[LoginRow]) -> bytes:
    return csv_bytes(LoginRow._fields, logins)


def logins_name(class_list: Path, course: str) -> str:
    """With the course's, since every course's list may have been exported as `participants.csv`."""
    named = [safe_name(course)] if course and fold(course) != fold(class_list.stem) else []
    return "-".join([class_list.stem, *named, "logins.csv"])


class LoginsFile:
    def __init__(self, path: Path, course: str = "") -> None:
        if path.is_dir():
            raise Refused(f"cannot write {shown(path)}: it is a folder")
        self._path, self.course = path, course
        self.draft = path.with_stem(f"{path.stem}-unconfirmed")

    def unconfirmed(self) -> list[LoginRow]:
        """What an import that was cut off has left."""
        if not self.draft.exists():
            return []
        rows = list(csv.reader(io.StringIO(read_text(self.draft, "record_bytes"))))
        # Release 0.1.0 wrote no `course` and no `sign_in`.
        headers = [list(LoginRow._fields), list(LoginRow._fields[:-2])]
        if not rows or rows[0] not in headers or len(set(map(len, rows))) > 1:
            raise Refused(f"{shown(self.draft)} is not as an import left it: move it away")
        logins = [LoginRow(*row) for row in rows[1:]]
        if any(fold(each.course.lstrip("'")) != fold(self.course.lstrip("'")) for each in logins):
            raise Refused(
                f"{shown(self.draft)} is from an unfinished import into another course: finish "
                "that one first, or give these logins another file with --logins"
            )
        return logins

    def prepare(self, logins: Iterable[LoginRow]) -> None:
        if not (logins := list(logins)):
            self.draft.unlink(missing_ok=True)
            return
        with saving(self.draft, private=True) as file:
            file.write(logins_csv(logins))

    def confirm(self) -> Path:
        """No file is ever replaced: a second is numbered."""
        numbered = (self._path.with_stem(f"{self._path.stem}-{number}") for number in count(2))
        path = self._path
        while path.exists():
            path = next(numbered)
        try:
            return self.draft.rename(path)
        except OSError:
            return self.draft
