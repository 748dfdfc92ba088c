"""What commands and `/api` answer: their statuses, and the keys of their JSON.

A release's tour is the commands of `tour.txt` and every route under `/api`, put to its sample
arena. Each request is kept with a list of facts about its answer. A later release is put the same
requests, and may add facts but lose none.
"""

import json
import os
import re
import shlex
import shutil
import signal
import threading
from contextlib import contextmanager, nullcontext
from itertools import product
from pathlib import Path
from string import Template
from unittest.mock import MagicMock
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

from tests.end_to_end.running_arena import in_this_process
from tests.released import surface
from tests.released.sample_arena import token_of
from tests.released.still_arena import still_arena

ANSWERS = "answers.json.gz"
_REQUEST = re.compile(
    r"(?P<mark>[!=^]?) *((?P<holder>\w+): )?(?P<env>(\w+=\S+ )*)(?P<verb>arena|GET) ?(?P<rest>.*)"
)
_IN_PATHS = {
    "league": ["club", "lucky", "points", "poker", "ai-bidding"],
    "season": ["swiss", "knockout", "groups", "divisions", "points", "unfinished", "scheduled"],
    "match": ["1-1", "1-3", "11-1", "$LIVE"],
    "bot": ["north", "uploaded", "compiled"],
    "id": ["$PRACTICE", "$RESIGNED"],
    "version": ["$VERSION"],
    "course": ["ai"],
    "assignment": ["bidding"],
    "person": ["3"],
    "game": ["1"],
    "deal": ["1"],
    "name": ["leagues"],
}
_MORE_PAGES = [
    "red: GET /api/my",
    "red: GET /api/account",
    "owner: GET /api/my",
    "nobody: GET /api/my",
    "owner: GET /api/operator",
    "GET /api/leagues/missing",
]
_KINDS = {bool: "boolean", str: "string", list: "list", dict: "object"}


def commands():
    lines = Path(__file__).with_name("tour.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def take_first(release, folder):
    """The answers to keep. A tour that has gone astray is refused, since it would hold nothing."""
    answers, astray = {}, []
    with touring(release, folder) as tourist:
        for route, requests in _pages():
            found = {request: tourist.ask(request) for request in requests}
            found = {request: facts for request, facts in found.items() if "status 200" in facts}
            astray += [f"{route}: no value in _IN_PATHS leads to a page"] * (not found)
            answers |= found
        answers |= {request: tourist.ask(request) for request in _MORE_PAGES}
        for command in commands():
            answers[command] = tourist.ask(command)
            if ("status 0" in answers[command]) == command.startswith(("!", "^")):
                astray.append(f"{command}: {answers[command][0]}: {tourist.complaint}")
    assert not astray, "\n".join(["the tour has gone astray", *astray])
    return answers


def broken(kept, now):
    return [
        f"{request}: {fact} is gone"
        for request, facts in kept.items()
        for fact in facts
        if fact not in now[request]
    ]


def facts_of(status, text, with_values=False):
    try:
        value = json.loads(text)
    except ValueError:
        return [f"status {status}"]
    return [f"status {status}", *sorted(set(_keys(value, "", with_values)))]


def _keys(value, path, with_values):
    """A list's items count as one, and so do those under headings or names, which may change."""
    yield f"key {path or '.'}"
    if value is not None:  # A null may become anything.
        yield f"type {path or '.'} {_KINDS.get(type(value), 'number')}"
    if isinstance(value, dict):
        are_fields = all(re.fullmatch("[a-z][a-z0-9_]*", key) for key in value)
        for key, each in value.items():
            yield from _keys(each, f"{path}.{key if are_fields else '*'}", with_values)
    elif isinstance(value, list):
        for each in value:
            yield from _keys(each, f"{path}[]", with_values)
    elif with_values and not (isinstance(value, str) and " " in value):  # Wording may change.
        yield f"value {path} {json.dumps(value)}"


def _pages():
    for route in surface.dashboard_of(MagicMock()).routes:
        if route.path.startswith("/api/"):
            names = list(route.param_convertors)
            choices = product(*(_IN_PATHS[name] for name in names))
            paths = (route.path_format.format(**dict(zip(names, c, strict=True))) for c in choices)
            yield route.path, [f"GET {path}" for path in paths]


@contextmanager
def touring(release, folder):
    """The commands run in a copy of the release's folder."""
    home = shutil.copytree(release, folder / "home")
    with still_arena(release, folder) as variables:
        yield Tourist(home, variables | {"HOME": home})


class Tourist:
    def __init__(self, home, variables):
        self._home, self._variables = home, variables
        self.complaint = ""
        """What the last command wrote to standard error."""

    def ask(self, request):
        """Returns the facts of the answer."""
        asked = _REQUEST.fullmatch(Template(request).substitute(self._variables))
        token = "" if asked["holder"] == "nobody" else token_of(asked["holder"] or "organiser")
        if asked["verb"] == "GET":
            return facts_of(*self._get(asked["rest"], token))
        with _ctrl_c_soon() if asked["mark"] == "^" else nullcontext():
            done = self._run(shlex.split(asked["rest"]), token, asked["env"].split())
        self.complaint = done.stderr.strip()
        return facts_of(done.returncode, done.stdout, with_values=asked["mark"] == "=")

    def _get(self, path, token):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        request = Request(self._variables["SITE"] + quote(path), headers=headers)
        try:
            response = build_opener(ProxyHandler({})).open(request)
        except HTTPError as refusal:
            response = refusal
        with response:
            return response.status, response.read()

    def _run(self, words, token, settings):
        env = {name: value for name, value in os.environ.items() if not name.startswith("ARENA_")}
        env |= {"ARENA_CONFIG": str(self._home / "login"), "ARENA_DATA": str(self._home / "none")}
        env |= {"ARENA_URL": self._variables["ARENA_URL"], "ARENA_TOKEN": token}
        env |= dict(each.split("=", 1) for each in settings)
        return in_this_process(words, self._home, env)


@contextmanager
def _ctrl_c_soon():
    timer = threading.Timer(0.5, signal.pthread_kill, (threading.get_ident(), signal.SIGINT))
    # A shell's background job ignores it.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)
