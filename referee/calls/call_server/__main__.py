import signal
import sys

from arena.process import loading_a_part

# A referee that is asked to stop, with its whole group, still answers calls while it drains.
signal.signal(signal.SIGINT, signal.SIG_IGN)
signal.signal(signal.SIGTERM, signal.SIG_IGN)

with loading_a_part():
    import uvloop

    from arena.logs import run_part
    from arena.settings import Settings
    from referee.calls.call_server.server import serve

if __name__ == "__main__":
    run_part("referee", lambda: uvloop.run(serve(Settings.from_environment(), int(sys.argv[1]))))
