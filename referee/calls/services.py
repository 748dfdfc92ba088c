"""The services that a referee offers, with their health checks and reflection."""

import asyncio

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from arena.service.tasks import RequestTask
from arena.store import Store
from arena.store.upload_folder import UploadFolder
from arena.v1 import (
    assignments_pb2_grpc,
    bots_pb2_grpc,
    courses_pb2_grpc,
    exports_pb2_grpc,
    ladders_pb2_grpc,
    leagues_pb2_grpc,
    matches_pb2_grpc,
    owners_pb2_grpc,
    play_pb2_grpc,
    roster_pb2_grpc,
    seasons_pb2_grpc,
    site_pb2_grpc,
    status_pb2_grpc,
    uploads_pb2_grpc,
)
from referee.calls.competition import LadderService, LeagueService, MatchService, SeasonService
from referee.calls.organising import (
    BotService,
    ExportService,
    OwnerService,
    SiteService,
    StatusService,
)
from referee.calls.play import PlayService
from referee.calls.teaching import AssignmentService, CourseService, RosterService
from referee.calls.uploads import UploadService
from referee.tables.live_tables import LiveTables

SERVICES = [
    f"arena.v1.{name}Service"
    for name in (
        *("Play", "Bot", "Upload", "Owner", "Roster", "Site", "Status"),
        *("League", "Ladder", "Season", "Match", "Export", "Course", "Assignment"),
    )
]


def add_services(
    server: grpc.aio.Server,
    store: Store,
    live: LiveTables,
    request_task: RequestTask,
    folder: UploadFolder,
) -> health.aio.HealthServicer:
    play_pb2_grpc.add_PlayServiceServicer_to_server(PlayService(store, live), server)
    add_store_services(server, store, request_task, folder)
    checks = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection(
        [*SERVICES, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    return checks


def add_store_services(
    server: grpc.aio.Server, store: Store, request_task: RequestTask, folder: UploadFolder
) -> None:
    """Those that need no table, and so can be answered by a call server."""
    parts = (store, request_task, folder)
    bots_pb2_grpc.add_BotServiceServicer_to_server(BotService(*parts), server)
    leagues_pb2_grpc.add_LeagueServiceServicer_to_server(LeagueService(*parts), server)
    seasons_pb2_grpc.add_SeasonServiceServicer_to_server(SeasonService(*parts), server)
    matches_pb2_grpc.add_MatchServiceServicer_to_server(MatchService(*parts), server)
    status_pb2_grpc.add_StatusServiceServicer_to_server(StatusService(*parts), server)
    owners_pb2_grpc.add_OwnerServiceServicer_to_server(OwnerService(*parts), server)
    site_pb2_grpc.add_SiteServiceServicer_to_server(SiteService(*parts), server)
    ladders_pb2_grpc.add_LadderServiceServicer_to_server(LadderService(*parts), server)
    roster_pb2_grpc.add_RosterServiceServicer_to_server(RosterService(*parts), server)
    courses_pb2_grpc.add_CourseServiceServicer_to_server(CourseService(*parts), server)
    assignments_pb2_grpc.add_AssignmentServiceServicer_to_server(AssignmentService(*parts), server)
    exports_pb2_grpc.add_ExportServiceServicer_to_server(ExportService(*parts), server)
    uploads_pb2_grpc.add_UploadServiceServicer_to_server(UploadService(*parts), server)


async def report_health(checks: health.aio.HealthServicer, live: LiveTables) -> None:
    told = None
    while True:
        if (serving := not (live.paused or live.draining)) != told:
            told, states = serving, health_pb2.HealthCheckResponse
            for service in ("", *SERVICES):
                await checks.set(service, states.SERVING if serving else states.NOT_SERVING)
        await asyncio.sleep(0.25)
