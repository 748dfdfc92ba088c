import json
from dataclasses import replace

import pytest

from arena.errors import InvalidInput
from arena.files.export import export_lines, view_of
from arena.rules import GAMES, EventKind
from tests.match.playing import new_match, record_of, short, take_turn, terms_of


def lines_of(record):
    return [json.loads(line) for line in export_lines(record)]


@pytest.mark.parametrize("game", GAMES)
def test_each_line_gives_back_the_view_that_the_seat_had_and_nothing_hidden(game):
    match, views = new_match(terms_of(short(game, 2), fault_limit=100)), []
    while not match.over:
        timed = match.next_game()
        timed.deal()
        while (seat := timed.game.seat) is not None:
            views.append(replace(timed.game.view(seat), news=tuple(timed.news(seat))))
            take_turn(timed, 0.03)
    exported = list(map(view_of, export_lines(match.end())))
    assert exported == views
    for view in exported:
        for event in view.events + view.news:
            assert not event.seen_by or view.seat in event.seen_by
            assert event.kind is not EventKind.HAND or event.seat == view.seat


def test_a_line_has_its_move_its_fault_and_its_outcomes_by_side():
    record = record_of("three-handed", 0.05)
    lines = lines_of(record)
    deals = [deal for game in record.games for deal in game.deals]
    assert [line["move"] for line in lines] == [move for deal in deals for move in deal.each_move()]
    assert [(line["turn"], line["fault"]) for line in lines if line["fault"]] == [
        (fault.move + 1, fault.kind) for deal in deals for fault in deal.faults
    ]
    second = record.games[1]
    line = next(line for line in lines if (line["game"], line["deal"]) == (2, 3))
    side, outcome = line["view"]["side"], line["outcome"]
    player = [each.name for each in record.terms.players].index(line["bot"])
    assert player != side
    assert outcome["scores"][side] == second.scores[player]
    assert outcome["places"][side] == second.places[player]
    assert (
        outcome["deal_points"][side] == second.deals[2].scores[side] - second.deals[1].scores[side]
    )


def test_a_built_in_game_is_only_named_and_a_forfeiting_turn_has_no_move():
    match = new_match(terms_of(GAMES["standard"], games=1, fault_limit=1))
    match.next_game().deal()
    match.present.answer("?", 0)
    [line] = lines_of(match.end())
    assert (line["rules"], line["house_rules"], line["move"]) == ("standard", None, None)
    assert line["outcome"]["forfeit"]
    assert view_of(line).rules == GAMES["standard"]


@pytest.mark.parametrize("line", ["", "[]", "{}", '{"view": 1, "house_rules": null, "rules": "x"}'])
def test_a_line_of_something_else_is_refused(line):
    with pytest.raises(InvalidInput, match="not a line of an export"):
        view_of(line)


def test_a_line_of_a_later_format_is_refused():
    line = json.loads(next(export_lines(record_of("standard", 0))))
    with pytest.raises(InvalidInput, match=r"newer than 2.*upgrade"):
        view_of(line | {"format": 3})
