from arena.process import loading_a_part

with loading_a_part():
    import uvloop

    from arena.logs import run_part
    from arena.settings import Settings
    from referee.server import serve

if __name__ == "__main__":
    run_part("referee", lambda: uvloop.run(serve(Settings.from_environment())))
