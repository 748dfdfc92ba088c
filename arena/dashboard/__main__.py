from contextlib import suppress

from arena.process import loading_a_part

with loading_a_part():
    import uvicorn

    from arena.dashboard.app import create_app
    from arena.dashboard.rendering import load_templates
    from arena.listening import TimedRequests, allow_many_connections
    from arena.logs import run_part
    from arena.process import collect_seldom
    from arena.settings import Settings
    from arena.store import Store


def main() -> None:
    settings = Settings.from_environment()
    config = uvicorn.Config(
        create_app(Store.at(settings.redis_url), lambda: server.should_exit),
        host=settings.host,
        port=settings.http_port,
        http=TimedRequests,
        ws="none",
        # A proxy's address is not known, as behind Docker. All that is taken from it is the scheme
        # of the links in that one reply, so a visitor who forges it misleads nobody else.
        forwarded_allow_ips="*",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=2,
    )
    server: uvicorn.Server = uvicorn.Server(config)
    load_templates()
    collect_seldom()
    allow_many_connections()
    with suppress(KeyboardInterrupt):
        server.run()


if __name__ == "__main__":
    run_part("dashboard", main)
