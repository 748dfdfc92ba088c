"""Hosting the matches that are leased to this referee. Nothing here knows of gRPC."""
