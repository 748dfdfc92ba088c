import sys

from arena.process import defer_collecting


def main() -> None:
    defer_collecting()
    try:
        from arena.cli.main import main as run
    except KeyboardInterrupt:  # Once the command is loaded, it sees to Ctrl-C itself.
        sys.exit(130)
    run()


if __name__ == "__main__":
    main()
