"""What must hold after every write to the store, and of every frame that a referee sends."""

import json
from collections import Counter
from functools import cache
from pathlib import Path

import msgspec

from arena.match import GameRecord, unpack_record, unseal, verify
from arena.rules import EventKind
from arena.store.results import unpack_entry
from arena.wire.events import events_from_wire

MIRRORED_LEAGUE = "mirrored"
DAILY_GAMES = 8

_SNAPSHOT = Path(__file__).with_name("snapshot.lua").read_text()
_FENCED = ("open", "begin", "save", "finish", "release", "drop")
_WRITES = (
    *_FENCED,
    *("add", "schedule", "park", "replay", "ask_for", "place", "reap", "runners", "trials"),
    "commit",
)


class Promises:
    def __init__(self, world):
        self._world = world
        self._client = world.server.client
        self._snapshot = self._client.register_script(_SNAPSHOT)
        self._logged = cache(self._read_entry)
        self._state = self._look()
        self._fences = set()
        self._offers = {}
        self._dealt = {}
        self._told = {}
        self._struck_off = set()
        self.results = {}
        """By match, in the order of the log."""

    @property
    def suspects(self):
        return [id for id, match in self._state["matches"].items() if match["suspect"]]

    @property
    def unsettled(self):
        matches = self._state["matches"]
        return [id for id, match in matches.items() if not (match["settled"] or match["dropped"])]

    def after(self, name, arguments, reply, *, again):
        verb = arguments[0] if name == "runners" else name
        if name not in _WRITES or verb == "beat" or (verb == "reap" and not reply):
            return
        if (name, verb) == ("runners", "reap"):
            self._struck_off |= {runner for runner, _ in reply}
        before, state = self._state, self._look()
        self._state = state
        if name in _FENCED:
            id, fence = arguments[:2]
            if before["matches"][id].get("fence", "0") != str(fence):
                assert state == before, f"a stale fence wrote with {name} to {id}"
                assert not reply or name in ("finish", "release"), f"a stale fence passed {name}"
        if state == before:
            return
        assert not again, f"{name} changed something when it was repeated"
        self._check_whole(state)
        self._check_slots(state)
        self._check_the_ladder(state)
        for id, match in sorted(state["matches"].items()):
            if match != (earlier := before["matches"].get(id, match)):
                self._world.note(name, id, match.get("fence"), match["steps"])
                self._check_change(id, earlier, match)

    def sent(self, frame):
        """Nothing is dealt twice, and nothing is announced before it is safe."""
        for offer in frame.offers:
            self._offers[offer.table] = offer
        for turn in frame.turns:
            self._check_deal(turn)
        for end in frame.game_ends:
            if self._offers[end.table].league == MIRRORED_LEAGUE and end.game % 2:
                continue  # It stands only once its set is complete.
            told = self._offers[end.table].match, end.game
            outcome = tuple(end.places), tuple(end.scores), end.forfeit
            assert self._told.setdefault(told, outcome) == outcome, f"{told} ended twice"
            self._check_kept(*told)
        for end in frame.match_ends:
            if end.finished:
                result = self.results.get(id := self._offers[end.table].match)
                assert result, f"the end of {id} was announced, and is not in the log"
                assert result.digest == end.digest, f"{id} was announced with another digest"

    def match_at(self, table):
        return self._offers[table].match

    def _look(self):
        state = json.loads(self._snapshot())
        return state | {"log": {at: self._logged(at).match for at in state["log"]}}

    def _read_entry(self, position):
        [(_, fields)] = self._client.execute_command(
            "XRANGE", "arena:log", position, position, NEVER_DECODE=True
        )
        return unpack_entry(fields[b"entry"])

    def _check_whole(self, state):
        matches, logged = state["matches"], Counter(state["log"].values())
        waiting = Counter(id for queue in state["queues"].values() for id in queue)
        parked = Counter(id for queue in state["parked"].values() for id in queue)
        leased = {id: match for id, match in matches.items() if "fence" in match}
        for id, match in matches.items():
            assert logged[id] <= 1, f"{id} is in the log twice"
            waits = waiting[id] + parked[id] + (id in state["casual"])
            places = waits, id in leased, logged[id], match["dropped"]
            assert sum(places) == 1, f"{id} is (waiting, leased, settled, dropped) = {places}"
            assert state["log"].get(match["settled"]) == (id if logged[id] else None)
        assert state["depth"] == waiting.total(), "the queue's depth is wrong"
        heads = {party: min(queue.values(), key=int) for party, queue in state["queues"].items()}
        assert state["index"] == heads, "the queue's index is wrong"
        assert state["leases"] == {
            f"{match['referee']} {match['fence']}-0": id
            for id, match in leased.items()
            if match["referee"]
        }, "the referees' leases are not the matches'"
        tables = [(bot, id) for id, match in leased.items() for bot in match["bots"].split()]
        assert set(state["tables"]) == set(map(" ".join, tables)), "tables do not equal leases"
        for bot, count in Counter(bot for bot, _ in tables).items():
            assert count <= self._world.bots[bot].tables, f"bot {bot} has too many tables"
        owed = Counter(
            (id.split("-")[0], bot)
            for id, match in matches.items()
            for bot in match["bots"].split()
            if not logged[id] and not id.startswith("0-")
        )
        assert owed == {
            (season, bot): int(count)
            for season, bots in state["owed"].items()
            for bot, count in bots.items()
        }, "what the bots owe is wrong"

    def _check_the_ladder(self, state):
        spent = Counter()
        for id, match in state["matches"].items():
            if match["ladder"] and not match["dropped"]:
                assert id not in state["casual"] or "attempts" in match, f"{id} waits to begin"
                for bot in match["bots"].split():
                    spent[f"{match['league']} {bot}"] += match["games"]
        stored = Counter({budget: int(games) for budget, games in state["spent"].items()})
        for budget in {*spent, *stored}:
            match budget.split(" ", 2):
                case [_, bot]:  # One that was not ready for a match pays for it.
                    unplayed = stored[budget] - spent[budget]
                    assert unplayed == 0 or (unplayed > 0 and not self._world.bots[bot].sound), (
                        "the budgets do not equal the ladder's matches"
                    )
                case [_, _, _]:
                    assert stored[budget] <= DAILY_GAMES, "a version is past its budget"
        for bot in map(self._world.bots.get, state["misses"]):
            assert not bot.sound, f"{bot.name} is said to have missed a match"

    def _check_slots(self, state):
        world, slots = self._world, state["slots"]
        leased = {id: match for id, match in state["matches"].items() if "fence" in match}
        hosted = {
            id: match
            for id, match in leased.items()
            if set(match["bots"].split()) & set(world.uploaded)
        }
        assert state["assignments"] == {
            f"{match['runner']} {match['fence']}-0": match["uploads"] for match in hosted.values()
        }, "the runners' leases are not the matches'"
        trials = {f"{runner} trial {trial}": runner for trial, runner in state["trials"].items()}
        assert slots == {
            f"{each['runner']} {id}": each["runner"] for id, each in hosted.items()
        } | {
            slot: runner
            for slot, runner in trials.items()
            if slot in slots or runner not in self._struck_off
        }, "slots do not equal leases and trials"
        for runner, count in Counter(slots.values()).items():
            if runner in world.runners:
                assert count <= world.runners[runner].slots, f"{runner} has too many slots taken"
        for ticket in map(json.loads, state["tickets"].values()):
            fence = hosted.get(ticket["match"], {}).get("fence")
            assert fence == str(ticket["fence"]), "a ticket has outlived its lease"

    def _check_change(self, id, before, match):
        assert not before["settled"], f"{id} changed after it was settled"
        if match["dropped"]:
            assert "attempts" not in before, f"{id} was dropped after it had begun"
            return
        if match["settled"]:
            self._check_result(id, match["settled"], before)
            return
        if not match["mirrored"]:  # There, what is kept is checked against what was announced.
            assert match["steps"].startswith(before["steps"]), f"a saved deal of {id} was lost"
        if "opening" in before:
            assert match.get("uploads") == before.get("uploads"), f"{id} has new uploads"
        assert before.get("opening") in (None, match.get("opening")), f"{id} has a new secret"
        if match.get("fence") not in (None, before.get("fence")):
            assert match["fence"] not in self._fences, "a fence was used twice"
            self._fences.add(match["fence"])
            if not match["referee"]:
                self._world.note("a runner referees", id)
                remote = set(match["bots"].split()).difference(self._world.uploaded)
                assert not remote, f"{id} has a remote bot, and no referee"
            if season := self._client.hget("arena:seasons", id.split("-")[0]):
                assert not json.loads(season)["halted"], f"{id} was placed during a pause"
        if int(match.get("failures", 0)) > int(before.get("failures", 0)):
            referee = self._world.hosts[before["referee"]] if before["referee"] else None
            runner = self._world.runners.get(before.get("runner"))
            streams_broke = runner and (runner.faltered or (referee and referee.faltered))
            assert (
                (referee and referee.struck) or streams_broke or int(match.get("deaths", 0)) > 5
            ), f"an outage, a drain or a killed runner counted against {id}"

    def _check_result(self, id, position, before):
        result = self.results[id] = self._logged(position)
        if result.set_aside:
            assert id == self._world.cursed, f"{id} is sound, and was set aside: {result.set_aside}"
            return
        record, digest = self._record(id)
        assert digest == result.digest
        verify(record)
        assert record.terms.mirrored == before["mirrored"]
        uploads = json.loads(before.get("uploads", "{}")) if "fence" in before else {}
        for player, entrant in enumerate(result.entrants):
            if entrant.bot in uploads:
                assert entrant.version == uploads[entrant.bot][:12], f"{id} names another version"
            if (bot := self._world.bots[entrant.bot]).sound:
                assert not result.faults[player], f"{bot.name} was charged a fault in {id}"
                assert player not in record.absent, f"{bot.name} lost {id}: {record.reason}"
        for match, game in self._told:
            if match == id:
                self._check_kept(match, game)

    def _check_deal(self, turn):
        events = events_from_wire(turn.events)
        deals = [event.number for event in events if event.kind is EventKind.DEAL]
        if deals:
            offer = self._offers[turn.table]
            deal = offer.match, offer.attempt, turn.game, deals[-1]
            assert self._dealt.setdefault(deal, turn.table) == turn.table, f"{deal} was dealt twice"

    def _check_kept(self, id, number):
        if id in self.results:
            games = self._record(id)[0].games
        else:
            steps = self._client.lrange(f"arena:match:{id}:steps", 0, -1)
            games = [msgspec.json.decode(step, type=GameRecord) for step in steps]
        ended = [game for game in games if game.places][number - 1 : number]
        assert ended, f"the end of game {number} of {id} was announced, and is not stored"
        [game] = ended
        players = game.lineup[: len(game.places)]
        places, scores = ([each[p] for p in players] for each in (game.places, game.scores))
        assert self._told[id, number] == (tuple(places), tuple(scores), game.forfeit), (
            f"game {number} of {id} is not stored as it was announced"
        )

    def _record(self, id):
        packed = self._client.execute_command("GET", f"arena:record:{id}", NEVER_DECODE=True)
        return unseal(unpack_record(packed))
