"""Plays the bot in a Python file at one table: `play.py FILE`."""

import sys

from arena.errors import ArenaError
from arena.sdk import Failure, load_bot, run


def main(file: str) -> None:
    try:
        run(load_bot(file))
    except ArenaError as error:
        if error.__cause__:
            print(Failure.of(error.__cause__).traceback, end="", file=sys.stderr)
        sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1])
