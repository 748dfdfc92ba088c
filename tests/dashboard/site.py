"""A dashboard on a thread of the test's process, and matches for it to show."""

import asyncio
import json
import re
import socket
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.client import HTTPConnection
from random import Random
from urllib.parse import urlencode

import uvicorn
from markupsafe import Markup

from arena.dashboard.app import create_app
from arena.dashboard.filters import segment
from arena.games import find_game
from arena.rules import GAMES, Move
from arena.service import bots, leagues
from arena.service.tasks import Task
from arena.store import Store
from arena.store.database import Database, connect
from tests.service.stage import create_season


class Site:
    def __init__(self, port, database):
        self.database = database
        self.port, self.url = port, f"http://127.0.0.1:{port}"

    def open(self, path, token="", form=None, **headers):
        """The response, with its body unread. With a `form`, it is a POST."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        headers = {"Connection": "close", **headers}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        body = None
        if form is not None:
            headers["Content-Type"], body = _encoded(form)
        connection.request("GET" if form is None else "POST", path, body, headers)
        return connection.getresponse()

    def get(self, path, token="", form=None, **headers):
        with self.open(path, token, form, **headers) as response:
            response.text = response.read().decode()
        return response

    def sign_in(self, token):
        return Visitor(self, self.get("/sign-in", form={"token": token}).headers["Set-Cookie"])

    def json(self, path, token=""):
        response = self.get(f"/api{path}", token)
        assert response.status == 200, response.text
        return json.loads(response.text)

    @contextmanager
    def events(self, path, token=""):
        """Yields an iterator of (kind, data)."""
        with self.open(f"/events{path}", token) as response:
            assert response.status == 200
            yield _events(response)


class Visitor:
    """A browser with a session, and no scripts."""

    def __init__(self, site, cookie):
        self.site, self.cookie = site, cookie.partition(";")[0]

    def get(self, path):
        return self.site.get(path, Cookie=self.cookie)

    def form_id(self):
        return re.search(r'name="once" value="(.*?)"', self.get("/sign-in").text)[1]

    def post(self, path, **fields):
        return self.site.get(path, form={"once": self.form_id()} | fields, Cookie=self.cookie)

    def do(self, path, **fields):
        """The page to which a form that is carried out leads."""
        response = self.post(path, **fields)
        assert response.status == 303, re.findall(r'role="alert">.*', response.text)
        return self.get(response.headers["Location"]).text


def pages_of(league, season, bot):
    """The front page, and then those that belong to a league."""
    return [
        "/",
        f"/leagues/{segment(league)}",
        *(f"/seasons/{segment(season)}{end}" for end in ("", "/cross-table", "/fixtures")),
        f"/bots/{segment(bot)}?{urlencode({'league': league})}",
    ]


def text_of(response):
    """A page's words, without its markup."""
    return Markup(response.text.replace("><", "> <")).striptags()


def _encoded(form):
    """A file is a pair of its name and its bytes."""
    if not any(isinstance(value, tuple) for value in form.values()):
        return "application/x-www-form-urlencoded", urlencode(form)
    body = b""
    for name, value in form.items():
        file, data = value if isinstance(value, tuple) else (None, str(value).encode())
        head = f'Content-Disposition: form-data; name="{name}"' + f'; filename="{file}"' * bool(
            file
        )
        body += f"--boundary\r\n{head}\r\n\r\n".encode() + data + b"\r\n"
    return "multipart/form-data; boundary=boundary", body + b"--boundary--\r\n"


def _events(response):
    kind = "message"
    for line in response:
        field, _, value = line.decode().rstrip("\n").partition(": ")
        if field == "event":
            kind = value
        elif field == "data":
            yield kind, json.loads(value)
            kind = "message"


@contextmanager
def serving(redis_url):
    """Yields a function from a clock to a fresh `Site`, which remembers nothing of the last."""
    redis, app = connect(redis_url), None

    async def serve():
        async with redis:
            await server.serve([listener])

    async def latest_app(scope, receive, send):
        await app(scope, receive, send)

    def fresh_site(clock=None, beat=0.02, stopping=lambda: False, folder=None, provider=None):
        nonlocal app
        database = Database(redis, clock)
        app = create_app(Store(database), stopping, beat, folder, provider)
        return Site(listener.getsockname()[1], database)

    options = {"log_config": None, "lifespan": "off", "timeout_graceful_shutdown": 1}
    server = uvicorn.Server(uvicorn.Config(latest_app, **options))
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        thread = threading.Thread(target=lambda: asyncio.run(serve()))
        thread.start()
        try:
            yield fresh_site
        finally:
            server.should_exit = True
            thread.join()


class Staged:
    """A match that the test plays as its referee would, in a new league."""

    @classmethod
    async def begin(
        cls, stage, game="partnership", names=None, deals=2, league=None, settings=None, **season
    ):
        self, rules = cls(), find_game(game)
        self.stage, names = stage, names or ["ann", "bob", "zoë", "di"][: rules.sides]
        if game in GAMES:
            rules = replace(rules, name=f"short {game}", max_deals=deals)
        else:
            for name in (each for each in names if each not in stage.ids):
                await bots.register(stage.store, name, ["*"])
                stage.ids[name] = (await stage.store.bots.named(name)).id
        league = league or game
        await leagues.create(stage.store, league, rules, settings)
        earlier = await stage.leased()
        await stage.register(names)
        await stage.store.leagues.enter(
            await leagues.find(stage.store, league), [stage.ids[name] for name in names]
        )
        await create_season(
            stage.store, f"cup {len(await stage.store.leagues.all())}", league, names, **season
        )
        await stage.work(Task.SCHEDULE)
        await stage.connect(stage.ids, tables=10)
        await stage.work()
        self.lease = next(lease for lease in await stage.leases() if lease.match not in earlier)
        self.id, self.rng = self.lease.match, Random(game)
        self.opened, self.match = await stage.begin(self.lease)
        self.saved = 0
        return self

    async def resume(self):
        await self.stage.store.matches.release(self.lease)
        await self.stage.work()
        [self.lease] = [each for each in await self.stage.leases() if each.match == self.id]
        self.opened, self.match = await self.stage.begin(self.lease)
        self.saved = self.match.steps_kept

    async def deal(self, choose=None):
        """Play a deal, and save it or end the match. Returns the game."""
        timed = self.match.next_game()
        timed.deal(self.opened.attempts)
        while timed.game.seat is not None:
            timed.answer((choose or self._lively)(timed.game), 0.0)
        if self.match.over:
            await self.opened.finish(*self.opened.outcome(self.match, self.stage.clock()))
        else:
            await self.opened.save(self.saved, self.match)
            self.saved += 1
        return timed.game

    async def finish(self):
        while not self.match.over:
            await self.deal()

    def _lively(self, game):
        """It melds when it can, and bids little, so that most deals are played out."""
        moves = [move for move in game.legal if move not in (Move.CLAIM, Move.CONCEDE)]
        if moves[0] is Move.PASS:
            return moves[0]
        return moves[-1] if moves[0] is Move.DECLINE else self.rng.choice(moves)
