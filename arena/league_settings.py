"""A league's settings, as one table for the client's arguments, the flags and `league show`.

A new setting takes a row here, a field of that name in `leagues.proto` and in the stored league,
and its logic. It needs only the standard library, so that `--help` stays quick.
"""

from typing import Annotated, Any, Literal, NamedTuple, TypedDict, get_args

_PLAY, _ENTRY, _LADDER = "Play", "Who takes part", "The ladder"


class About(NamedTuple):
    panel: str
    help: str
    label: str = ""
    """That of its line in `league show`. Empty if another setting's line covers it."""
    what: str = ""
    """What an error calls it, if not by its name."""
    field: str = ""
    """Its field in the protocol, if that has another name."""
    flags: tuple[str, ...] = ()
    """Its flags, if they do not follow from its name."""


class LeagueSettings(TypedDict, total=False):
    """Times are in seconds. What is left out, or `None`, stays as it is."""

    move_time: Annotated[
        float | None,
        About(
            _PLAY,
            "The time for each move, such as 1 or 250ms.",
            "Move time",
            "the time for a move",
            "move_ms",
        ),
    ]
    bank: Annotated[
        float | None,
        About(_PLAY, "A seat's extra time for a whole game.", "Bank", "the bank", "bank_ms"),
    ]
    fault_limit: Annotated[
        int | None,
        About(_PLAY, "This many faults in a game forfeit it.", "Fault limit", "the fault limit"),
    ]
    absence: Annotated[
        float | None,
        About(
            _PLAY,
            "How long a match waits for a bot that has gone.",
            "Absence",
            "the allowance for absence",
            "absence_ms",
        ),
    ]
    entry: Annotated[
        Literal["open", "closed"] | None,
        About(_ENTRY, "Whether bots may join by themselves.", "Entry"),
    ]
    admit: Annotated[
        Literal["any", "uploads"] | None, About(_ENTRY, "Any bot, or only uploaded ones.", "Admits")
    ]
    mirrored: Annotated[
        bool | None,
        About(_PLAY, "Have the bots take turns with the same cards. It needs --admit uploads."),
    ]
    seating: Annotated[
        Literal["team", "house", "mixed"] | None,
        About(
            _PLAY,
            "Who is a bot's partner: itself, the house's bot, or each of three others in turn.",
            "Seating",
        ),
    ]
    house: Annotated[str | None, About(_PLAY, "The house's sample bot, if not counter.")]
    private: Annotated[
        bool | None,
        About(
            _ENTRY,
            "Show it only to its entrants and the organiser.",
            "Seen by",
            flags=("--private/--public",),
        ),
    ]
    matchmaking: Annotated[
        bool | None, About(_LADDER, "Pair the bots that no season needs.", "Matchmaking")
    ]
    daily_games: Annotated[
        int | None,
        About(_LADDER, "Ladder games a day for each version.", what="the number of games a day"),
    ]
    same_owner: Annotated[bool | None, About(_LADDER, "Pair bots of one owner too.")]
    rank_by: Annotated[
        Literal["elo", "points"] | None,
        About(_LADDER, "Rank by games won, or by points scored against the field.", "Ranked by"),
    ]
    luck: Annotated[
        bool | None, About(_LADDER, "Take the luck of the cards out of the ratings.", "Luck")
    ]
    anchor: Annotated[
        str | None, About(_LADDER, "Hold this bot's rating still; '' for none.", "Anchor")
    ]


class Setting(NamedTuple):
    kind: Any
    """`float` for a time, `int`, `bool`, `str` for a bot, or `Literal` for an enum of its name."""
    about: About
    field: str


def _setting(name: str, row: Any) -> Setting:
    kind_or_none, about = get_args(row)
    return Setting(get_args(kind_or_none)[0], about, about.field or name)


SETTINGS = {name: _setting(name, row) for name, row in LeagueSettings.__annotations__.items()}

OF_AN_ASSIGNMENT = ("move_time", "bank", "fault_limit", "matchmaking", "daily_games", "rank_by")
"""Those that an assignment's file and flags can give its league."""
