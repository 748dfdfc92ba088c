"""Bots that are programs, in any language: on this machine, or in a sandbox.

A `seat` asks a process for its moves, and times it by a `stopwatch`. `lines` is what the two say
to each other. `pipe` starts the process here, from a command or from source that `toolchains`
build, and `online` puts it in an arena.
"""
