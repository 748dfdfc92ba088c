"""A person at a practice table, who reads its HTML and sends its forms as a browser would."""

import re
from html import unescape

from arena.rules import GAMES
from arena.service.access import identify
from arena.service.practice import tables
from arena.store.practice import PracticeTurn


class Seated:
    def __init__(self, site, game="partnership", opponent="sample:greedy", token="", **more):
        self.site, self.token = site, token
        self.seating = site.get("/play", token, {"game": game, "opponent": opponent, **more})
        self.address = self.seating.headers.get("Location", "").partition("#")[0]
        self.id = self.address.rpartition("/")[2]

    def look(self, query=""):
        """The page, once no bot is to move."""
        for _ in range(100):
            page = self.site.get(self.address + query, self.token)
            assert page.status == 200, page.text
            if "data-rest" not in page.text:
                return page.text
        raise AssertionError("the bots never finished")

    def data(self, query=""):
        self.look()
        return self.site.json(self.address + query, self.token)

    def send(self, page, *moves):
        fields = {f"move{place}": move for place, move in enumerate(moves)}
        turn = re.search(r'data-turn="(\d+)"', page)[1]
        return self.site.get(f"{self.address}/move", self.token, {"turn": turn, **fields})

    def resign(self):
        assert self.site.get(f"{self.address}/resign", self.token, {}).status == 303

    def step(self, page, rng, bids=True):
        """It outbids everybody if it `bids`, and announces whatever it has."""
        moves, count = offered(page), int(re.search(r'data-count="(\d*)"', page)[1] or 1)
        if moves[0] in ("pass", "decline"):
            moves = moves[1:2] if bids and moves[1:] else moves[:1]
        chosen = ["decline"] if moves == ["concede"] else rng.sample(moves, count)
        assert self.send(page, *chosen).status == 303
        return self.look()


def offered(page):
    """The moves on its buttons, check boxes and lists."""
    found = re.findall(r'name="move\d*" value="(.*?)"|<option value="(bid \d+)"', page)
    return [unescape(button or option) for button, option in found]


def refusal(response):
    return response.status, unescape(re.search(r'role="alert"><bdi>(.*?)<', response.text)[1])


async def owners_form(world, action):
    """For the table of rights: a form of a game of `the owner`, which takes a first turn."""
    caller = await identify(world.store, world.tokens["the owner"])
    rules = GAMES["single-pack"]
    id = await tables.start(world.store, caller, "", rules, partner="random", sample="random")
    game = await tables.find(world.store, caller, id)
    await game.add(world.store, PracticeTurn(game.timed.game.legal[0]))
    return f"/play/{id}/{action}", {"turn": 1, "move": game.timed.game.legal[0]}
