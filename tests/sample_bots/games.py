"""Sample bots at a table, with no referee."""

from random import Random
from types import SimpleNamespace

from arena.rules import Game
from arena.sdk import Conditions
from tests.rules.positions import shuffled

AMPLE = Conditions(move_ms=3_600_000)


def seated(bot_class, seed=0, conditions=AMPLE):
    bot = bot_class()
    bot.sitting = SimpleNamespace(conditions=conditions)
    bot.rng = Random(seed)
    return bot


def choice(bot_class, game):
    """What a newly seated bot does in this position."""
    return seated(bot_class).move(game.view(game.seat))


def choices(bot_class, game, count):
    """The next few moves, made as they are chosen."""
    made = []
    for _ in range(count):
        made.append(choice(bot_class, game))
        game.apply(made[-1])
    return made


def turns(game, sides, seed):
    """Play a game between one class of bot for each side, yielding each bot, view and move."""
    rules, rng = game.rules, Random(seed)
    bots = [seated(sides[rules.side_of(seat)], f"{seed} {seat}") for seat in range(rules.seats)]
    while not game.over:
        game.deal(shuffled(rules, rng))
        while game.seat is not None:
            bot, view = bots[game.seat], game.view(game.seat)
            move = bot.move(view)
            yield bot, view, move
            game.apply(move)


def played(rules, sides, seed):
    game = Game(rules)
    for _ in turns(game, sides, seed):
        pass
    return game
