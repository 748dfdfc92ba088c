import asyncio

from arena.process import loading_a_part

with loading_a_part():
    from arena.logs import run_part
    from arena.settings import Settings
    from workers.runner.process import serve

if __name__ == "__main__":
    run_part("runner", lambda: asyncio.run(serve(Settings.from_environment())))
