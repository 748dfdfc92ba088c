"""Why a bot loses: a review of its recorded games, and the game at any of their moves."""

from collections.abc import Callable
from itertools import chain
from os import PathLike
from typing import Any

from arena.errors import InvalidInput, NotFound, Refused, either, quoted
from arena.files.records import load_record
from arena.league.review import DEFAULT_REFERENCE, OwnGame, Review, summarise
from arena.local.judging import games_in, judge_games
from arena.local.named_bots import BotSpec, name_bots, possible_names
from arena.match import Record, TimedGame
from arena.match.hindsight import check_place, turns_of
from arena.match.record import moves_before
from arena.names import fold

RecordOrFile = Record | str | PathLike[str]


def review(
    *records: RecordOrFile,
    bot: str,
    reference: BotSpec = DEFAULT_REFERENCE,
    games: int | None = None,
    jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Review:
    """Review the bot of that name in some records of one game, or in their first `games`.

    `progress` is told how many games have been judged, and of how many.
    """
    read = list(map(_read, records))
    if not read or (games is not None and games < 1):
        raise InvalidInput("a review takes at least one game")
    rules, players = read[0].terms.rules, [_player_in(record, bot) for record in read]
    if other := next((each for each in read if each.terms.rules != rules), None):
        raise InvalidInput(
            f"the records are of different rules, {rules.name} and {other.terms.rules.name}, "
            "whose points cannot be added: review them apart"
        )
    name = read[0].terms.players[players[0]].name
    chosen = [
        (game, player)
        for record, player in zip(read, players, strict=True)
        for game in games_in(record)
    ][:games]
    if not chosen:
        raise Refused(f"there is nothing to review: no game of {name}'s began")
    own: list[OwnGame] = []
    for judged in judge_games([game for game, _ in chosen], reference, jobs):
        own.append(OwnGame(judged, chosen[len(own)][1]))
        if progress:
            progress(len(own), len(chosen))
    found = summarise(name, name_bots([reference])[0].name, rules.name, own)
    if found.unanswered and not found.losses:
        raise Refused(f"the reference, {found.reference}, gave no legal move to judge by")
    return found


def game_at(record: RecordOrFile, game: int = 1, deal: int | None = None, move: int = 1) -> Any:
    """The game just before that move, to look at and to play on. All count from 1, as in a replay.

    Pinochle gives its `Game`, by default in the first deal. Any other gives its `SpecEngine`, and
    counts moves through the whole game.
    """
    record = _read(record)
    rules = record.terms.rules
    if deal is None and rules.has_deals:
        deal = 1
    check_place(record, game, deal, move)
    timed = TimedGame(record.terms, record.dealing, game)
    return next(
        timed.game
        for number, each in enumerate(record.games[game - 1].deals, 1)
        for turn, _ in enumerate(turns_of(record, timed, each), moves_before(rules, number) + 1)
        if turn == move and deal in (None, number)
    )


def _read(record: RecordOrFile) -> Record:
    return record if isinstance(record, Record) else load_record(record).record


def _player_in(record: Record, bot: str) -> int:
    """The entrant of that name, or the one that `play` would have called so."""
    names = [entrant.name for entrant in record.terms.entrants]
    folded = list(map(fold, names))
    for name in map(fold, chain([bot], possible_names(bot))):
        if name in folded:
            return folded.index(name)
    choices = either(map(quoted, names))
    raise NotFound(f"{quoted(bot)} is not an entrant of match {record.terms.match}: name {choices}")
