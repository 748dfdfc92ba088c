"""A recorded match, told with all hands open: as lines, as JSON, and as a table to look at."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

import msgspec
from rich.text import Text

from arena.cli.narration import narrate, show_cards, show_suit
from arena.cli.output import out, print_json
from arena.errors import harmless
from arena.files.export import plain_event
from arena.files.records import using_the_game
from arena.games import Spec
from arena.match import Fault, Record
from arena.match.playback import Still, stills
from arena.match.record import moves_before
from arena.pinochle.moments import Moment, moments
from arena.rules import EventKind
from arena.rules.narration import show_scores, side_names


def seat_names(record: Record, game: int) -> list[str]:
    """One bot may hold two seats, so each name has its seat's number."""
    return [f"{name}[{seat}]" for seat, name in enumerate(record.names(game))]


def deals(
    record: Record, game: int, only: int | None = None
) -> Iterator[tuple[int, Sequence[Moment | Still]]]:
    """Each deal of a game, or `only` one: its number and its positions. Other games are one."""
    if isinstance(rules := record.terms.rules, Spec):
        with using_the_game(rules, f"match {record.terms.match}"):
            whole = stills(record, game)
        yield from [(1, whole)] if whole else []
        return
    for number, deal in groupby(moments(record, game), lambda moment: moment.table.deal_number):
        if only in (None, number):
            yield number, list(deal)


def title(record: Record) -> Text:
    terms = record.terms
    names = [entrant.name for entrant in terms.entrants]
    players = " against ".join(names)
    if terms.seating == "mixed":
        players = f"{_listed(names)}, changing partners"
    elif terms.house:
        players += f", each partnered by {terms.players[terms.house].name}"
    return Text(f"Match {terms.match}, {terms.rules.name}: {players}", "bold")


def result(record: Record, number: int) -> Text:
    game, terms = record.games[number - 1], record.terms
    if game.spoiled:
        return Text(f"Game {number} was broken off by that fault of the house's bot", "bold")
    first = [entrant for entrant, place in enumerate(game.places) if place == 1]
    sides = {terms.sides(number)[entrant] for entrant in first}
    drawn = len(sides) > 1 and not (terms.seating == "mixed" and game.forfeit)
    names = _listed([terms.players[entrant].name for entrant in first]) or "nobody"
    line = f"Game {number} was {'drawn' if drawn else 'won'} by {names}"
    return Text(f"{line}: {game.forfeit}" if game.forfeit else line, "bold")


def replays(record: Record, number: int | None = None) -> Iterator[Text]:
    """A line for each time that a game, or that one game, was spoiled."""
    for nth, each in enumerate(record.discarded, 1):
        if each.game.spoiled and number in (None, each.number):
            fault = each.game.deals[-1].faults[-1]
            culprit = seat_names(record, each.number)[fault.seat]
            rules, last = record.terms.rules, len(each.game.deals)
            turn = moves_before(rules, last) + fault.move + 1
            place = f"in deal {last}" if rules.has_deals else f"at move {turn}"
            yield Text(
                f"Game {each.number} was played again after a fault of the house's bot, "
                f"{culprit}, {place}: {_describe(fault)} "
                f"(arena replay --discarded {nth})",
                "yellow",
            )


def _listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def _describe(fault: Fault) -> str:
    answer = f", answering {fault.answer!r}" if fault.answer else ""
    return f"{fault.kind} after {fault.charged_ms / 1000:.3f} s{answer}: {fault.reason}"


def fault_numbers(record: Record) -> dict[tuple[int, int, int], int]:
    """By game, deal and turn: the numbers that the faults' reports have."""
    places = ((game, deal or 1, turn) for game, deal, turn, _ in record.each_fault())
    return {place: number for number, place in enumerate(places, 1)}


def lines(moment: Moment | Still, names: Sequence[str], fault_number: int | None) -> Iterator[Text]:
    """What has just happened."""
    if fault := moment.fault:
        yield Text(f"Fault {fault_number}, of {names[fault.seat]}: {_describe(fault)}", "yellow")
    if isinstance(moment, Still):
        yield from map(Text, moment.lines(names))
    else:
        yield from (narrate(event, names) for event in moment.table.news)


def picture(moment: Moment | Still, names: Sequence[str]) -> Iterator[Text]:
    return _position(moment, names) if isinstance(moment, Still) else _card_table(moment, names)


def indented(text: str) -> Iterator[Text]:
    """A game's own lines, indented so that none can pass for one of ours."""
    return (Text(f"  {line}".rstrip()) for line in harmless(text.expandtabs()).splitlines())


def _position(still: Still, names: Sequence[str]) -> Iterator[Text]:
    sides = zip(side_names(names, len(still.scores)), still.scores, strict=True)
    yield Text(f"Score     {', '.join(f'{name} {score}' for name, score in sides)}")
    if still.to_move is not None:
        yield Text(f"To move   {names[still.to_move]}")
    yield Text()
    yield from indented(still.picture.text)


def _card_table(moment: Moment, names: Sequence[str]) -> Iterator[Text]:
    """The scores, and for each seat its card in the trick and its hand."""
    table = moment.table
    scores = table.events[-1].scores if table.events[-1].kind is EventKind.SCORE else table.scores
    yield Text(f"Score   {show_scores(scores, names)}")
    yield Text(f"Meld    {show_scores(table.meld_points, names)}")
    yield Text(f"Taken   {show_scores(table.points_taken, names)}")
    facts = [show_suit(table.trump) if table.trump else Text("not yet named")]
    if table.bidder is not None:
        facts.append(Text(f"{names[table.bidder]} has the bid at {table.contract}"))
    if table.turned_card:
        facts.append(show_cards([table.turned_card]) + " lies turned up")
    if table.talon_size:
        facts.append(Text(f"{table.talon_size} to draw"))
    yield Text("Trump   ") + Text("; ").join(facts)
    yield Text()

    # A finished trick stays on the table until the next lead.
    plays = [event for event in table.events if event.kind is EventKind.PLAY]
    shown = {play.seat: play.cards for play in plays[-(len(table.trick) or len(names)) :]}
    width = max(Text(name).cell_len for name in names)
    for seat, hand in enumerate(moment.hands):
        name = Text(names[seat], "reverse" if seat == moment.seat else "")
        padding = " " * (width - name.cell_len + 2)
        card = show_cards(shown[seat]) if seat in shown else "  "
        yield Text.assemble(name, padding, card, "  |  ", show_cards(hand))


def _plain_moment(moment: Moment | Still) -> dict[str, Any]:
    fault = msgspec.to_builtins(moment.fault)
    turn = {"seat": moment.seat, "move": moment.move or None, "fault": fault}
    if isinstance(moment, Still):
        now = {"position": moment.picture.text, "scores": moment.scores, "to_move": moment.to_move}
        return {**turn, "events": list(map(plain_event, moment.news)), **now}
    return {**turn, "events": list(map(plain_event, moment.table.news)), "hands": moment.hands}


def print_story(record: Record, games: list[int], only: int | None) -> None:
    faults = fault_numbers(record)
    out.print(title(record))
    for game in games:
        names = seat_names(record, game)
        out.print(f"\nGame {game}: {', '.join(names)}", style="bold")
        for line in replays(record, game):
            out.print(line)
        for number, deal in deals(record, game, only):
            told = [
                line
                for turn, moment in enumerate(deal)
                for line in lines(moment, names, faults.get((game, number, turn)))
            ]
            if isinstance(deal[-1], Still):
                told += [Text(), *picture(deal[-1], names), Text()]
            out.print(Text("\n").join([Text(), *told]))
        out.print(result(record, game))


def print_plain(record: Record, games: list[int], only: int | None) -> None:
    def plain_game(number: int) -> dict[str, object]:
        game = record.games[number - 1]
        told = {each: list(map(_plain_moment, deal)) for each, deal in deals(record, number, only)}
        in_deals = {"deals": [{"deal": each, "moments": deal} for each, deal in told.items()]}
        return {
            "game": number,
            "lineup": game.lineup,
            "places": game.places,
            "scores": game.scores,
            "forfeit": game.forfeit,
            **(in_deals if terms.rules.has_deals else {"moments": told.get(1, [])}),
        }

    terms = record.terms
    bots = [player.name for player in terms.players]
    heading = {"match": terms.match, "rules": terms.rules.name, "bots": bots}
    discarded = [each.number for each in record.discarded]
    played = {"games": list(map(plain_game, games)), "discarded": discarded}
    print_json({**heading, "seating": terms.seating, **played})
