import os
from contextlib import suppress

from arena.process import loading_a_part

with loading_a_part():
    import uvicorn

    from arena.dashboard.app import create_app
    from arena.dashboard.rendering import load_templates
    from arena.listening import TimedRequests, allow_many_connections
    from arena.logs import run_part
    from arena.process import collect_seldom
    from arena.settings import ProviderSettings, Settings
    from arena.store import Store
    from arena.store.upload_folder import UploadFolder

_PRIVATE_NETWORKS = "127.0.0.0/8,10.0.0.0/8,172.16.0.0/12,192.168.0.0/16,::1,fc00::/7"


def main() -> None:
    os.environ["PYTHONSAFEPATH"] = "1"  # Or a child would import the files of the user's folder.
    settings = Settings.from_environment()
    store = Store.at(settings.redis_url)
    folder, provider = UploadFolder(settings.uploads), None
    if chosen := ProviderSettings.from_environment():
        from arena.dashboard.provider import Provider

        provider = Provider(chosen)
    config = uvicorn.Config(
        create_app(store, lambda: server.should_exit, folder=folder, provider=provider),
        host=settings.host,
        port=settings.http_port,
        http=TimedRequests,
        ws="none",
        # A proxy's address is not known, as behind Docker, but it is on one of these. It tells us
        # the scheme, and the visitor's address, by which a stranger's forms are counted.
        forwarded_allow_ips=_PRIVATE_NETWORKS,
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
