"""What the person in a practice game is shown and asked. All of it is what their seat may see."""

from collections import Counter
from collections.abc import Sequence

from arena.dashboard import scenes
from arena.dashboard.captions import isolated
from arena.dashboard.positions import Position, seated_position
from arena.dashboard.rendering import Data
from arena.errors import InvalidInput
from arena.pinochle.moments import DealByDeal
from arena.rules import EventKind, Game, Move, MoveKind, Phase, View, meld_table
from arena.rules.moves import announcing
from arena.rules.narration import SYMBOLS, side_names
from arena.rules.view import offered_moves
from arena.service.practice.game import PERSON, PracticeGame

NEXT_DEAL = "deal"
_MOST_FRAMES = 12
_BID_BUTTONS = 3
_STEPS_A_DEAL = 10_000

_PROMPTS = {
    Phase.BID: "Your bid",
    Phase.TRUMP: "Name trump",
    Phase.GIVE: "Choose {count} cards for your partner",
    Phase.CONCEDE: "Will you play for your contract?",
    Phase.EXCHANGE: "Give your dix for the turned card?",
    Phase.MELD: "Announce a meld?",
    Phase.PLAY: "Play a card",
}
_DECLINING = {Phase.CONCEDE: "Play on", Phase.EXCHANGE: "Keep the dix", Phase.MELD: "Not now"}
_LABELS = {
    Move.PASS: "Pass",
    Move.CONCEDE: "Give up the deal",
    Move.EXCHANGE: "Exchange the dix",
    Move.CLAIM: "Claim the game",
}


def engine_of(game: PracticeGame) -> Game:
    assert isinstance(game.timed.game, Game)
    return game.timed.game


def view_of(game: PracticeGame) -> View:
    return engine_of(game).view(PERSON)


def must_decline(view: View) -> bool:
    """The rules ask a seat that has nothing to announce, but a person need not be troubled."""
    return offered_moves(view) == (Move.DECLINE,)


def moves_wanted(view: View) -> int:
    """The rules take a passed card as a move, but a person passes all of them at once."""
    return view.rules.pass_cards if view.phase is Phase.GIVE else min(len(view.legal), 1)


def check(game: PracticeGame, moves: Sequence[str]) -> None:
    """A person's slip is refused, where a bot's would be a fault."""
    view = view_of(game)
    if game.timed.game.seat is None:
        fit = list(moves) == [NEXT_DEAL]
    elif view.phase is Phase.GIVE:
        if len(moves) != (count := moves_wanted(view)):
            raise InvalidInput(f"choose {count} cards to pass, not {len(moves)}")
        fit = Counter(moves) <= Counter[str](map(Move.give, view.hand))
    else:
        fit = len(moves) == 1 and moves[0] in offered_moves(view)
    if not fit:
        raise InvalidInput("that is not one of your moves")


def drawn(game: PracticeGame, hint: Sequence[Move]) -> Data:
    """Its `frames` are the table after each move since the person's last, up to now."""
    view, names = view_of(game), game.names
    moments = DealByDeal(game=1).moments(game.record(), view.deal_number)
    positions = [seated_position(moment, PERSON) for moment in moments]
    each_scene = scenes.scenes_of(positions, names)
    last_choice = max((n for n, each in enumerate(positions) if _is_choice(each)), default=0)
    first = max(last_choice, len(positions) - _MOST_FRAMES)
    news = [event for each in positions[last_choice:] for event in each.news]
    return {
        "id": game.setup.id,
        "game": view.rules.name,
        "opponent": names[1],
        "uploaded": bool(game.setup.upload),
        "turn": len(game.turns),
        "deal": view.deal_number,
        "target": view.target,
        "chairs": scenes.CHAIRS[len(names)],
        "names": names,
        "sides": side_names(names, view.rules.sides),
        "first_step": view.deal_number * _STEPS_A_DEAL + first,
        "frames": each_scene[first:],
        "story": [line for scene in each_scene for line in scene.lines],
        "new_cards": [
            str(event.cards[0])
            for event in news
            if (event.kind, event.seat)
            in ((EventKind.DRAW, PERSON), (EventKind.GIVE, view.partner))
        ],
        "faults": sum(game.timed.faults),
        "thinking": "" if game.bots_seat is None else names[game.bots_seat],
        "between_deals": game.timed.game.seat is None and not game.over,
        "verdict": _verdict(game) if game.over else "",
        "question": _question(view, hint) if view.legal and not must_decline(view) else None,
    }


def _is_choice(position: Position) -> bool:
    """Most of the person's declines are made for them."""
    return position.seat == PERSON and position.news[0].kind is not EventKind.DECLINE


def _question(view: View, hint: Sequence[Move]) -> Data:
    moves, count = offered_moves(view), moves_wanted(view)
    bids = [move for move in moves if move.kind is MoveKind.BID]
    rare = set(bids[_BID_BUTTONS:]).difference(hint)
    return {
        "prompt": _PROMPTS[view.phase].format(count=count),
        "count": count,
        "cards": {str(move.card): str(move) for move in moves if move.card},
        "buttons": [
            {"move": str(move), "label": _label(move, view), "suit": move.suit}
            for move in moves
            if not (move.card or move in rare)
        ],
        "bids": [bid.points for bid in bids[_BID_BUTTONS:]],
        "hint": list(map(str, hint)),
        "advice": ", ".join(_label(move, view) for move in hint),
    }


def _label(move: Move, view: View) -> str:
    if move.card:
        return scenes.card_label(move.card)
    if move.kind is MoveKind.TRUMP and move.suit:
        return move.suit.name.capitalize()
    if move.kind is MoveKind.MELD and view.trump:
        melds = meld_table(view.rules, view.trump).melds
        points = {announcing(meld.name, meld.cards): meld.points for meld in melds}[move]
        suit = f" in {SYMBOLS[move.suit]}" if move.suit else ""
        return f"{move.meld.replace('-', ' ').capitalize()}{suit}, {points}"
    return _DECLINING[view.phase] if move is Move.DECLINE else _LABELS.get(move, move.capitalize())


def _verdict(game: PracticeGame) -> str:
    places, forfeit = game.timed.game.places, game.timed.forfeit
    if forfeit and PERSON in game.timed.losers:
        return forfeit.capitalize()
    won = "You lost" if places[PERSON] > 1 else "You won" if places.count(1) == 1 else "You drew"
    return f"{won}: {isolated(forfeit)}" if forfeit else won
