"""An event loop whose time jumps to the next timer, and whose processes can be frozen or killed."""

import asyncio
import heapq
from collections import deque
from contextlib import suppress
from contextvars import ContextVar, copy_context
from itertools import count

_process = ContextVar("process", default=None)
_THREAD_SECONDS = 0.05


class Process:
    """Every task and callback that descends from `spawn` belongs to it, and shares its fate."""

    def __init__(self, name):
        self.name = name
        self.dead = False
        self.frozen = False
        self.backlog = []

    def spawn(self, work):
        context = copy_context()
        context.run(_process.set, self)
        task = asyncio.get_running_loop().create_task(work, context=context)
        task.add_done_callback(lambda done: done.cancelled() or done.result())
        return task

    def thaw(self):
        self.frozen = False
        asyncio.get_running_loop().ready.extend(self.backlog)
        self.backlog = []


class _Handle:
    __slots__ = ("args", "callback", "context")

    def __init__(self, callback, args, context):
        self.callback, self.args = callback, args
        self.context = copy_context() if context is None else context

    def cancel(self):
        self.callback = None


class VirtualLoop(asyncio.AbstractEventLoop):
    def __init__(self):
        self.ready = deque()
        self._now = 0.0
        self._timers = []
        self._order = count()
        # Held to the end, so that the collector runs no `finally` of a killed process.
        self._tasks = {}
        self._failure = None
        self._stopped = set()

    def run(self, main):
        """Run until `main` returns, or until anything at all fails."""
        asyncio._set_running_loop(self)
        try:
            task = self.create_task(main)
            while not task.done():
                self._step()
                if self._failure:
                    raise self._failure
            return task.result()
        finally:
            self._cancel_all()
            asyncio._set_running_loop(None)

    def fail(self, error):
        """Stop the run from a place where the code under test would catch an exception."""
        self._failure = self._failure or error

    def outside(self, delay, callback, *args):
        """Like `call_later`, for what goes on even if the calling process does not."""
        context = copy_context()
        context.run(_process.set, None)
        self.call_later(delay, callback, *args, context=context)

    def time(self):
        return self._now

    def call_soon(self, callback, *args, context=None):
        self.ready.append(handle := _Handle(callback, args, context))
        return handle

    def call_later(self, delay, callback, *args, context=None):
        return self.call_at(self._now + delay, callback, *args, context=context)

    def call_at(self, when, callback, *args, context=None):
        handle = _Handle(callback, args, context)
        heapq.heappush(self._timers, (when, next(self._order), handle))
        return handle

    def create_future(self):
        return asyncio.Future(loop=self)

    def create_task(self, coro, *, name=None, context=None, **_):
        task = asyncio.Task(coro, loop=self, name=name, context=context)
        self._tasks[task] = None
        if len(self._tasks) % 1000 == 0:
            self._tasks = {each: None for each in self._tasks if not each.done()}
        return task

    def run_in_executor(self, executor, work, *args):
        """A thread's work takes some time, in which its process may do anything, or die."""

        async def later():
            await asyncio.sleep(_THREAD_SECONDS)
            return work(*args)

        return self.create_task(later())

    def get_debug(self):
        return False

    def call_exception_handler(self, context):
        """Only the collector calls this, at no fixed time: for an error that nobody awaited."""

    def _step(self):
        if self.ready:
            handle = self.ready.popleft()
        else:
            when, _, handle = heapq.heappop(self._timers)
            self._now = max(self._now, when)
        process = handle.context.get(_process)
        if handle.callback is None:
            return
        if process and (process.dead or process.frozen):
            process.backlog.append(handle)
            self._stopped.add(process)
        else:
            handle.context.run(handle.callback, *handle.args)

    def _cancel_all(self):
        for process in self._stopped:
            process.thaw()
        while pending := [task for task in self._tasks if not task.done()]:
            for task in pending:
                task.cancel()
            for _ in range(len(self.ready)):
                handle = self.ready.popleft()
                if handle.callback:
                    with suppress(Exception):
                        handle.context.run(handle.callback, *handle.args)
