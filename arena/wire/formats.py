"""Formats and their stages, whose messages have the same fields as our values."""

from collections.abc import Iterable, Mapping
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from arena.errors import InvalidInput
from arena.league.formats import Format, RoundRobin, Stage
from arena.league.formats.values import Line, Tie
from arena.league.standings import Standing
from arena.v1 import formats_pb2
from arena.wire.choices import choice_to_wire
from arena.wire.plain import plain


def format_to_wire(format: Format) -> formats_pb2.Format:
    options: Any = format.options
    return formats_pb2.Format(**{options.pop("kind"): options})


def format_from_wire(message: formats_pb2.Format) -> Format:
    if (kind := message.WhichOneof("kind")) is None:
        return RoundRobin()
    try:
        format: Format = msgspec.convert(plain(getattr(message, kind)) | {"kind": kind}, Format)
    except msgspec.ValidationError as error:
        raise InvalidInput(str(error)) from None
    return format


def stages_to_wire(stages: Iterable[Stage], names: Mapping[str, str]) -> list[formats_pb2.Stage]:
    """`names` has the name of every bot, by its id."""
    messages = []
    for stage in stages:
        message = formats_pb2.Stage(name=stage.name)
        for group in stage.groups:
            message.groups.add(name=group.name, lines=[_line(each, names) for each in group.lines])
        for bye in stage.byes:
            message.byes.add(round=bye.round, bot=names[bye.bot])
        for round in stage.bracket:
            message.bracket.add(name=round.name, ties=[_tie(tie, names) for tie in round.ties])
        messages.append(message)
    return messages


def standing_to_wire(standing: Standing, names: Mapping[str, str]) -> dict[str, Any]:
    """The fields that a `Standing` and a `GroupLine` share."""
    exact = standing.score_difference
    fields = asdict(replace(standing, bot=names[standing.bot], score_difference=round(exact)))
    return fields if exact == round(exact) else fields | {"exact_score_difference": exact}


def _line(line: Line, names: Mapping[str, str]) -> formats_pb2.GroupLine:
    return formats_pb2.GroupLine(
        **standing_to_wire(line.standing, names),
        mark=choice_to_wire(formats_pb2.Mark, line.mark) if line.mark else None,
        tie_break=line.tie_break,
    )


def _tie(tie: Tie, names: Mapping[str, str]) -> formats_pb2.Tie:
    sides = [replace(side, bot=side.bot and names[side.bot]) for side in tie.sides]
    how = tie.decided_by
    return formats_pb2.Tie(
        sides=[formats_pb2.TieSide(**asdict(side)) for side in sides],
        matches=tie.matches,
        winner=tie.winner and names[tie.winner],
        decided_by=choice_to_wire(formats_pb2.DecidedBy, how) if how else None,
    )
