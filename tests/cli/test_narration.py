from arena.cli.narration import narrate, show_cards
from arena.rules import CARDS, Event, EventKind, Suit, cards
from arena.rules.narration import show_scores

NAMES = ["You", "[red]bob", "You", "eve"]


def test_cards_are_shown_as_they_can_be_typed_and_the_red_ones_in_red():
    assert cards(show_cards(CARDS).plain) == CARDS
    shown = show_cards(cards("AS TH"))
    assert [shown.plain[span.start : span.end] for span in shown.spans if span.style] == ["T♥"]


def test_every_kind_of_event_has_a_line_of_its_own_with_names_as_they_are():
    events = (
        Event(kind, 1, cards("9S AS"), 10, Suit.SPADES, "run", 1, (1, 2)) for kind in EventKind
    )
    lines = {narrate(event, NAMES).plain for event in events}
    assert len(lines) == len(EventKind)
    assert all("[red]bob" in line and "\n" not in line for line in lines)
    assert "[red]bob exchanged 9♠ for A♠, and scored 10" in lines


def test_a_score_follows_the_names_of_its_side():
    assert show_scores((120, -250), NAMES) == "You 120, [red]bob and eve -250"
