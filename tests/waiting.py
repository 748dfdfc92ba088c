"""Waiting for a condition, for long enough that a slow machine never decides a test."""

import asyncio
import time

import psutil

PATIENCE = 150


def eventually(condition, what="the condition", seconds=PATIENCE):
    """Poll until `condition()` is true, and return its value."""
    pauses = _pauses(what, seconds)
    while not (value := condition()):
        time.sleep(next(pauses))
    return value


async def until(condition, what="the condition"):
    """The same, while the event loop goes on."""
    pauses = _pauses(what, PATIENCE)
    while not (value := condition()):  # noqa: ASYNC110
        await asyncio.sleep(next(pauses))
    return value


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _pauses(what, seconds):
    """They grow with the wait, so that a short one ends promptly and a long one costs little."""
    began = time.monotonic()
    while (waited := time.monotonic() - began) < seconds:
        yield min(0.01 + waited / 20, 0.1)
    raise AssertionError(f"waited {seconds} s for {what}")
