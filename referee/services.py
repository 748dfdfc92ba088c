"""The services that a referee offers, with their health checks and reflection."""

import asyncio

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from arena.service.tasks import Nudge, Nudger
from arena.settings import Settings
from arena.store import Store
from arena.store.upload_folder import UploadFolder
from arena.v1 import (
    bots_pb2_grpc,
    exports_pb2_grpc,
    ladders_pb2_grpc,
    leagues_pb2_grpc,
    matches_pb2_grpc,
    owners_pb2_grpc,
    play_pb2_grpc,
    roster_pb2_grpc,
    seasons_pb2_grpc,
    status_pb2_grpc,
    uploads_pb2_grpc,
)
from referee.bot_service import BotService
from referee.export_service import ExportService
from referee.hall import Hall
from referee.ladder_service import LadderService
from referee.league_service import LeagueService
from referee.match_service import MatchService
from referee.owner_service import OwnerService
from referee.play_service import PlayService
from referee.roster_service import RosterService
from referee.season_service import SeasonService
from referee.status_service import StatusService
from referee.upload_service import UploadService

SERVICES = [
    f"arena.v1.{name}Service"
    for name in (
        *("Play", "Bot", "Upload", "Owner", "Roster", "Status"),
        *("League", "Ladder", "Season", "Match", "Export"),
    )
]


def add_services(
    server: grpc.aio.Server, store: Store, hall: Hall, nudger: Nudger, settings: Settings
) -> health.aio.HealthServicer:
    play_pb2_grpc.add_PlayServiceServicer_to_server(PlayService(store, hall), server)
    add_store_services(server, store, nudger.nudge, UploadFolder(settings.uploads))
    checks = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection(
        [*SERVICES, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    return checks


def add_store_services(
    server: grpc.aio.Server, store: Store, nudge: Nudge, folder: UploadFolder
) -> None:
    """Those that need no table, and so can be answered by a call server."""
    parts = (store, nudge)
    bots_pb2_grpc.add_BotServiceServicer_to_server(BotService(*parts), server)
    leagues_pb2_grpc.add_LeagueServiceServicer_to_server(LeagueService(*parts), server)
    seasons_pb2_grpc.add_SeasonServiceServicer_to_server(SeasonService(*parts), server)
    matches_pb2_grpc.add_MatchServiceServicer_to_server(MatchService(*parts), server)
    status_pb2_grpc.add_StatusServiceServicer_to_server(StatusService(*parts), server)
    owners_pb2_grpc.add_OwnerServiceServicer_to_server(OwnerService(*parts), server)
    ladders_pb2_grpc.add_LadderServiceServicer_to_server(LadderService(*parts), server)
    roster_pb2_grpc.add_RosterServiceServicer_to_server(RosterService(*parts, folder), server)
    exports_pb2_grpc.add_ExportServiceServicer_to_server(ExportService(*parts, folder), server)
    uploads = UploadService(store, folder)
    uploads_pb2_grpc.add_UploadServiceServicer_to_server(uploads, server)


async def report_health(checks: health.aio.HealthServicer, hall: Hall) -> None:
    told = None
    while True:
        if (serving := not (hall.paused or hall.draining)) != told:
            told, states = serving, health_pb2.HealthCheckResponse
            for service in ("", *SERVICES):
                await checks.set(service, states.SERVING if serving else states.NOT_SERVING)
        await asyncio.sleep(0.25)
