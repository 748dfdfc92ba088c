"""Reading the zip that Canvas or Moodle makes of all the submissions to an assignment.

Canvas names a file `exampleada_LATE_501_9001_bot-1.py`: who, a late mark, their number and the
file's. Moodle has `Ada Example_11_assignsubmission_file`, as a folder or before a file's name.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from arena.errors import InvalidInput, NotFound, listed, quoted
from arena.files.languages import Languages, language_of, languages
from arena.files.text import naming, shown, unreadable
from arena.files.uploads.archive import File, Packed, opened, pack_members
from arena.files.uploads.entry import program_of
from arena.files.uploads.layout import NOT_ITS_OWN
from arena.files.uploads.members import Member, is_litter, read_folder, tidy
from arena.files.uploads.zips import read_zip
from arena.limits import Limits, limits
from arena.units import MIB

_MOODLE = re.compile(
    r"(?P<name>.+?)(?:_(?P<id>\d+))?_+assignsubmission_(?P<kind>[a-z0-9]+)(?:_(?P<file>.*))?"
)
_CANVAS = re.compile(
    # The number that ends `team_1` is part of the name, if enough numbers follow it.
    r"(?:(?!LATE_anon_|anon_)(?P<name>[^.]*?(?:_\d\d?(?=_\d+_(?:\d+_|text\.|link\.)))?)_)?"
    r"(?:(?P<late>LATE|late)_)?(?(name)(?P<id>\d+)|anon_(?P<hidden>[^\W_]+))"
    r"_(?:\d+_(?P<file>.+)|(?:text|link)\.html)"
)
_COPY = re.compile(r"(?<=.)-([1-9]\d{0,2}|[0-9a-f]{8}-[0-9a-f-]{27})(?=(\.\w+)?$)")
"""What Canvas adds to the name of a file that somebody has sent it before."""
_LONGEST_DOWNLOAD = timedelta(hours=3)
_MOST_SOURCES = 50


@dataclass
class Submission:
    """What one student or group handed in. It can be read only while its download is open."""

    name: str
    """Whom the zip names: `exampleada` in Canvas's. It is empty if Canvas hides them."""
    system_id: str
    """As in `Identity`. For a group of Moodle's, it may be the group's own number."""
    late: bool | None = None
    """Canvas's mark, which tells no more than that. Moodle's zip does not say."""
    uploaded: datetime | None = None
    """When the last file arrived, with no zone, by the clock of Moodle's server.

    Canvas and newer Moodles date every file at the download, and then this is None.
    """
    files: list[Member] = field(default_factory=list)
    """Without what the system put before their names. Text and links are no files."""
    is_from_canvas: bool = False

    def __str__(self) -> str:
        return " ".join(filter(None, [self.name, self.system_id and f"({self.system_id})"]))

    def pack(
        self,
        to: File,
        entry: str = "",
        within: Limits | None = None,
        known: Languages | None = None,
    ) -> Packed:
        """Write the zip that `Client.submit` takes, as `arena.files.uploads.archive.pack` would.

        Submit it with the result's `entry`. A refusal, such as of files that hold no bot, is of
        this submission alone.
        """
        if not self.files:
            raise InvalidInput("only text or a link was handed in, and no file")
        within, kinds = within or limits(), {**languages(), **(known or {})}
        files = tidy(self.files, within)
        files = _original_names(files, kinds) if self.is_from_canvas else files
        zips = [each for each in files if each.path.lower().endswith(".zip")]
        loose = [each for each in files if each not in zips]
        # Beside a program, a zip is its data. Beside a report or weights, it is the program.
        if not zips or any(_is_code(each, kinds) for each in loose):
            return pack_members(files, to, entry, within, known)
        if zips[1:]:
            names = listed([each.path for each in zips])
            raise InvalidInput(f"several zips were handed in ({names}): submit the right one")
        with TemporaryFile() as inner:
            inner.writelines(zips[0].read())
            with naming(zips[0].path), read_zip(inner, within) as (members, _):
                merged = {each.path: each for each in [*loose, *tidy(members, within)]}
                return pack_members(list(merged.values()), to, entry, within, known)


class Download(NamedTuple):
    submissions: list[Submission]
    unclaimed: list[str]
    """The paths of the files that are nobody's."""


@contextmanager
def read_submissions(source: Path | IO[bytes], name: str = "") -> Iterator[Download]:
    """Open the zip, or the folder that it was unpacked to. Messages call an open file `name`."""
    name = name or (str(source) if isinstance(source, Path) else "the download")
    with ExitStack() as stack:
        try:
            if isinstance(source, Path) and source.is_dir():
                members = sorted(read_folder(source, limits()), key=lambda each: each.parts)
            else:
                file = stack.enter_context(opened(source, "rb"))
                with naming(name):
                    members, _ = stack.enter_context(read_zip(file, limits()))
        except FileNotFoundError:
            raise NotFound(f"there is no file or folder {shown(name)}") from None
        except OSError as error:
            raise unreadable(name, error) from None
        members = [each for each in members if not any(map(is_litter, each.parts))]
        download = _from_moodle(members)
        download = download if download.submissions else _from_canvas(members)
        if not download.submissions:
            example = f", such as {quoted(members[0].path)}," if members else ""
            raise InvalidInput(
                f"the files in {shown(name)}{example} are not named as Canvas or Moodle names "
                "them: give the zip of all submissions as it was downloaded"
            )
        yield download


def _from_moodle(members: Sequence[Member]) -> Download:
    found, unclaimed = dict[tuple[str, str], Submission](), []
    for member in members:
        matches = (
            (at, named)
            for at, part in enumerate(member.parts)
            if (named := _MOODLE.fullmatch(part))
        )
        at, named = next(matches, (0, None))
        if not named or not (parts := (*filter(None, [named["file"]]), *member.parts[at + 1 :])):
            unclaimed.append(member.path)
            continue
        who = named["name"], named["id"] or ""
        submission = found.setdefault(who, Submission(*who))
        if named["kind"] == "file":
            submission.files.append(member._replace(parts=parts))
    _date(submissions := list(found.values()))
    return Download(submissions, unclaimed)


def _date(submissions: Sequence[Submission]) -> None:
    """The files' dates are those of their uploads only if no download could have spanned them."""
    dates = [[file.modified for file in each.files if file.modified] for each in submissions]
    every = [date for theirs in dates for date in theirs]
    if every and max(every) - min(every) > _LONGEST_DOWNLOAD:
        for submission, theirs in zip(submissions, dates, strict=True):
            submission.uploaded = max(theirs, default=None)


def _from_canvas(members: Sequence[Member]) -> Download:
    found, unclaimed = defaultdict[tuple[str, str, bool], list[Member]](list), []
    matches = [(member, _CANVAS.fullmatch(member.parts[-1])) for member in members]
    # Canvas makes no folders, so any that are deeper than its files were unpacked from one.
    depth = min((len(each.parts) for each, named in matches if named), default=0)
    for member, named in matches:
        if not named or len(member.parts) > depth:
            unclaimed.append(member.path)
            continue
        files = found[named["name"] or "", named["id"] or named["hidden"], bool(named["late"])]
        files += [member._replace(parts=(named["file"],))] if named["file"] else []
    submissions = [Submission(*who, files=each, is_from_canvas=True) for who, each in found.items()]
    return Download(submissions, unclaimed)


def _original_names(files: Sequence[Member], known: Languages) -> list[Member]:
    """`helper-1.py` is `helper.py` again, unless the source names it or two would have one name."""
    sources = [each for each in files if _is_source(each.path, known)][:_MOST_SOURCES]
    text = b"\n".join(each.head(MIB) for each in sources)

    def original(name: str) -> str:
        while name.encode() not in text and _COPY.search(name):
            name = _COPY.sub("", name)
        return name

    names = [original(each.path) for each in files]
    counts = Counter(names)
    return [
        each._replace(parts=(name,)) if counts[name] == 1 else each
        for each, name in zip(files, names, strict=True)
    ]


def _is_source(path: str, known: Languages) -> bool:
    return path.lower().endswith(".py") or bool(language_of(path, known))


def _is_code(file: Member, known: Languages) -> bool:
    if NOT_ITS_OWN.fullmatch(file.path):
        return False
    return _is_source(file.path, known) or bool(program_of(file))
