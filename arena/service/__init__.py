"""The arena's use cases, one function each, for the gRPC handlers, the Celery tasks and the pages.

A function takes the store, and answers with the protocol's messages if it reports. What most
use cases need is at the top: access, privacy, bots and leagues. So is what spans them all: the
tasks, setting up, the status and backups. Each subpackage says what belongs in it.
"""
