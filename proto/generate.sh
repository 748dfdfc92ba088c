#!/bin/sh
# Writes arena/v1 from the protos. The first argument is a folder with the development tools.
set -eu
cd "$(dirname "$0")/.."
tools=${1:-.venv/bin}
rm -f arena/v1/*_pb2*
PATH="$tools:$PATH" python -m grpc_tools.protoc --proto_path=proto \
    --python_out=. --grpc_python_out=. --mypy_out=quiet:. --mypy_grpc_out=quiet:. \
    proto/arena/v1/*.proto
rm arena/v1/game_pb2_grpc.* arena/v1/rules_pb2_grpc.*  # these two protos have no service
