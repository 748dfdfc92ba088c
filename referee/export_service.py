"""The calls that export a season."""

from dataclasses import dataclass

from arena.store.upload_folder import UploadFolder
from arena.v1 import exports_pb2_grpc
from referee.handlers import Handlers


@dataclass
class ExportService(Handlers, exports_pb2_grpc.ExportServiceServicer):
    folder: UploadFolder
