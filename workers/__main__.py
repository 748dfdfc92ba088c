import os
import sys
import warnings

from arena.process import end_with_parent, loading_a_part

with loading_a_part():
    from celery import signals
    from celery.exceptions import SecurityWarning

    from arena.logs import run_part
    from arena.settings import Settings
    from workers.slow import FLAG, NICENESS
    from workers.worker import Worker


@signals.setup_logging.connect
def _keep_our_logging(**_: object) -> None:
    """While anything listens to this signal, Celery leaves logging as it finds it."""


if __name__ == "__main__":
    # Celery warns root against pickled tasks, and this worker accepts only JSON.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    # And it announces its shutdown on standard output, in a line that would spoil a log of JSON.
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    if slow := FLAG in sys.argv:
        os.nice(NICENESS)
        end_with_parent()  # Every task may be cut short.
    run_part(
        "slow worker" if slow else "worker",
        lambda: Worker(Settings.from_environment(), slow=slow).run(),
    )
