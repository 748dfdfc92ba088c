#!/bin/sh
# Writes arena/v1 from the protos. The first argument is a folder with the development tools.
set -eu
cd "$(dirname "$0")/.."
tools=${1:-.venv/bin}
rm -f arena/v1/*_pb2*
PATH="$tools:$PATH" python -m grpc_tools.protoc --proto_path=proto \
    --python_out=. --grpc_python_out=. --mypy_out=quiet:. --mypy_grpc_out=quiet:. \
    proto/arena/v1/*.proto
for proto in $(grep -L '^service ' proto/arena/v1/*.proto); do
    rm "arena/v1/$(basename "$proto" .proto)_pb2_grpc".*
done
