"""`python -m arena.stack.sample NAME`: a sample bot, for an arena that `arena up` does not run.

It gives itself a new token at each start, in place of the last, so nobody need keep one.
"""

import asyncio
import os
import signal
import sys
from dataclasses import replace

import structlog

from arena.errors import InvalidInput
from arena.logs import run_part
from arena.process import configure_grpc
from arena.samples import samples
from arena.service.access import new_token
from arena.service.setup import enrol_sample, wait_for_store
from arena.settings import Settings
from arena.stack.parts import bot_part
from arena.store import Store
from arena.wire.endpoint import Endpoint

log = structlog.get_logger()


def main(arguments: list[str]) -> None:
    if len(arguments) != 1 or (name := arguments[0]) not in samples():
        raise InvalidInput(f"name one sample bot: {', '.join(samples())}")
    configure_grpc()
    redis_url = Settings.from_environment().redis_url
    endpoint = replace(Endpoint.find(as_organiser=False), token=new_token())
    if asyncio.run(_enrol(redis_url, name, endpoint.token)):
        bot = bot_part(name, endpoint)
        os.execve(bot.command[0], [*bot.command], bot.environment)
    log.warning("the bot is retired, uploaded or an owner's, so the sample does not play", bot=name)
    signal.pause()  # Were it to exit, it would be started again and again.


async def _enrol(redis_url: str, name: str, token: str) -> bool:
    async with Store.at(redis_url) as store:
        await wait_for_store(store)
        holder = await enrol_sample(store, name, token)
        return holder is not None and await store.tokens.keep(token, holder)


if __name__ == "__main__":
    run_part("sample", lambda: main(sys.argv[1:]))
