"""A referee's process: its ports, its parts, and how it stops."""

import asyncio
import time
from functools import partial

import grpc
import structlog
from prometheus_client import REGISTRY, make_asgi_app

from arena.errors import Refused, Unavailable
from arena.limits import limits
from arena.listening import REQUEST_SECONDS, allow_many_connections, serve_in_a_thread
from arena.process import collect_seldom, stop_signal
from arena.service.setup import wait_for_store
from arena.service.tasks import TaskSender
from arena.service.uploading.arrivals import finish_arrivals
from arena.settings import Settings, join_address
from arena.store import Store
from arena.store.broker import celery_app, send_task
from arena.store.upload_folder import UploadFolder
from arena.wire.certificate import Certificate, public_host
from arena.wire.channels import SERVER_OPTIONS
from referee.calls.interceptor import AuthInterceptor
from referee.calls.relay import Relay
from referee.calls.services import add_services, report_health
from referee.tables.lease_keeper import LeaseKeeper
from referee.tables.live_tables import STOPPING, LiveTables
from referee.tables.metrics import Metrics

log = structlog.get_logger()

_IDLE_SECONDS = 60
_FAREWELL_SECONDS = 1


async def serve(settings: Settings) -> None:
    """Serve until SIGTERM or SIGINT, and then drain. A second signal ends the process at once."""
    certificate = Certificate.for_host(
        settings.host, settings.tls_cert, settings.tls_key, insecure=settings.insecure
    )
    async with Store.at(settings.redis_url) as store:
        await wait_for_store(store)
        live = LiveTables(settings.advertise, time.monotonic)  # uvloop's own time is coarse.
        sender = TaskSender(store, partial(send_task, celery_app(settings.redis_url)))
        relay = Relay(sender.request)
        interceptor = AuthInterceptor(store, live.keeping_bots_out, relay.answer)
        server = _server(interceptor)
        live.address, live.tls = _listen(server, settings, certificate), bool(certificate)
        keeper = LeaseKeeper(store, live, sender.request, settings.record_days)
        folder = UploadFolder(settings.uploads)
        checks = add_services(server, store, live, sender.request, folder)
        _export_metrics(live, settings)
        stop = stop_signal()
        collect_seldom()
        allow_many_connections()
        await server.start()
        log.info("referee started", address=live.address, tls=live.tls)
        try:
            async with asyncio.TaskGroup() as group:
                chores = [
                    keeper.run(),
                    sender.run(),
                    interceptor.revocations.run(),
                    report_health(checks, live),
                    finish_arrivals(store, folder),
                ]
                running = [group.create_task(chore) for chore in chores]
                await stop.wait()
                await keeper.drain()
                for chore in running:
                    chore.cancel()
        finally:  # A server that is left running can crash Python as it exits.
            for link in live.links.values():
                link.close(Unavailable(STOPPING))
            await server.stop(grace=_FAREWELL_SECONDS)
            await relay.close()
    log.info("referee stopped")


def _server(interceptor: AuthInterceptor) -> grpc.aio.Server:
    return grpc.aio.server(
        interceptors=[interceptor],
        options=[
            *SERVER_OPTIONS,
            ("grpc.max_receive_message_length", limits().frame_bytes),
            # Above the interceptor's limit, so that a caller is told, and not left to wait.
            ("grpc.max_concurrent_streams", 2 * limits().open_calls),
            # Left to grow, the window lets each call park megabytes here before it is admitted.
            ("grpc.http2.bdp_probe", 0),
            ("grpc.max_connection_idle_ms", _IDLE_SECONDS * 1000),
            ("grpc.server_handshake_timeout_ms", REQUEST_SECONDS * 1000),
        ],
    )


def _listen(server: grpc.aio.Server, settings: Settings, certificate: Certificate | None) -> str:
    """Returns the address at which bots can reach the referee."""
    address = join_address(settings.host, settings.port)
    try:
        if certificate:
            port = server.add_secure_port(address, certificate.credentials())
        else:
            port = server.add_insecure_port(address)
    except RuntimeError:
        raise Refused(f"cannot listen on {address}: is it in use? Set ARENA_PORT") from None
    return settings.advertise or join_address(public_host(settings.host, certificate), port)


def _export_metrics(live: LiveTables, settings: Settings) -> None:
    REGISTRY.register(Metrics(live))
    try:
        serve_in_a_thread(make_asgi_app(), settings.host, settings.metrics_port)
    except OSError as error:
        raise Refused(
            f"cannot serve metrics on port {settings.metrics_port}: {error.strerror}. "
            "Set ARENA_METRICS_PORT"
        ) from None
