"""A bot's matches at one referee. They outlive any one stream."""

import logging
from time import perf_counter

from arena.errors import InvalidInput, one_line
from arena.sdk.bot import Sitting
from arena.sdk.failures import Failure
from arena.sdk.jobs import FinishJob, OnlineBot, TurnJob, where
from arena.sdk.seat import Seat
from arena.sdk.stream import Stream
from arena.v1 import play_pb2
from arena.wire.events import events_from_wire, game_events_from_wire
from arena.wire.play import turns_in
from arena.wire.terms import conditions_from_wire, rules_from_wire
from arena.wire.turns import Turn

_log = logging.getLogger("arena.sdk")


class _JoinedMatch:
    def __init__(self, offer: play_pb2.Offer) -> None:
        self.id, self.attempt = offer.match, offer.attempt
        self.rules = rules_from_wire(offer.rules)
        self.conditions = conditions_from_wire(offer.conditions)
        self.players, self.you = tuple(offer.players), offer.you
        self.turns: dict[tuple[int, int], TurnJob] = {}
        """The latest, by game and seat."""
        self.ended: set[tuple[int, int]] = set()

    def sitting(self, game: int, seat: int) -> Sitting:
        return Sitting(self.id, game, seat, self.rules, self.conditions, self.players, self.you)


class JoinedMatches:
    def __init__(self, bot: OnlineBot) -> None:
        self._bot = bot
        self._open: dict[int, _JoinedMatch] = {}
        """By the number of its table."""

    def __len__(self) -> int:
        return len(self._open)

    def keep_only(self, numbers: set[int]) -> None:
        for number in self._open.keys() - numbers:
            self._close(number)

    def take(self, frame: play_pb2.PlayResponse, stream: Stream) -> None:
        """Act on all of a frame but its greeting."""
        now = perf_counter()
        jobs, finishes = [], []
        for offer in frame.offers:
            self._sit_down(offer, stream)
        for fault in frame.faults:
            self._report_fault(fault)
        for end in frame.game_ends:
            if finish := self._end_game(end):
                finishes.append(finish)
        for turn in turns_in(frame):
            try:
                if job := self._take_turn(turn, stream, now):
                    jobs.append(job)
            except InvalidInput as error:
                stream.answer(turn.id, Failure(one_line(f"cannot read the turn: {error}")))
        if jobs:
            self._bot.turns.submit(jobs)
        for finish in finishes:  # After the turns, which are on the clock.
            finish.submit()
        for match_end in frame.match_ends:
            self._end_match(match_end)

    def _sit_down(self, offer: play_pb2.Offer, stream: Stream) -> None:
        match = self._open.get(offer.table)
        if match is None or (match.id, match.attempt) != (offer.match, offer.attempt):
            self._close(offer.table)
            try:
                self._open[offer.table] = _JoinedMatch(offer)
            except InvalidInput as error:
                problem = one_line(f"cannot play match {offer.match}: {error}", 500)
                _log.error("%s; a newer release of Pinochle Arena may", problem)
                return
        stream.ready(offer.table)

    def _take_turn(self, turn: Turn, stream: Stream, now: float) -> TurnJob | None:
        match = self._open.get(turn.table)
        if match is None:
            raise InvalidInput(f"table {turn.table} was not offered")
        key = turn.game, turn.seat
        last = match.turns.get(key)
        if last is None:
            seat = Seat(self._bot.bot_class, match.sitting(*key))
        elif last.id == turn.id:
            last.stream = stream
            if last.answer is not None:
                stream.answer(last.id, last.answer)
            return None
        elif last.answer is None and not self._call_off(last):
            seat = last.seat.afresh()
        else:
            seat = last.seat
        read = events_from_wire if seat.in_pinochle else game_events_from_wire
        seat.follow(read(turn.events), turn.from_start)
        job = match.turns[key] = TurnJob(turn, seat, self._bot, stream, now)
        return job

    def _end_game(self, end: play_pb2.GameEnd) -> FinishJob | None:
        match, key = self._open.get(end.table), (end.game, end.seat)
        if match is None or key in match.ended:
            return None
        match.ended.add(key)
        last = match.turns.pop(key, None)
        seat = last.seat if last else Seat(self._bot.bot_class, match.sitting(*key))
        finish = FinishJob(end, seat, self._bot)
        if last and last.answer is None and not self._call_off(last):
            last.sequel = finish
            return None
        return finish

    def _call_off(self, turn: TurnJob) -> bool:
        """Give up a turn that is over. Returns whether its `Bot` object is free for other use."""
        turns = self._bot.turns
        if turns.withdraw(turn):
            return True
        stuck = Failure.stuck(turns.thread_of(turn))
        if turn.answer is None:
            self._bot.report(turn.seat, stuck)
            return False
        return True

    def _close(self, number: int) -> None:
        if match := self._open.pop(number, None):
            for turn in match.turns.values():
                if turn.answer is None:
                    self._bot.turns.withdraw(turn)

    def _report_fault(self, fault: play_pb2.Fault) -> None:
        if match := self._open.get(fault.table):
            _log.warning(
                "%s: fault %d of %d, charged %.3f s: %s",
                where(match.id, fault.game, fault.seat),
                fault.count,
                match.conditions.fault_limit,
                fault.time_charged,
                one_line(fault.reason, 500),
            )

    def _end_match(self, end: play_pb2.MatchEnd) -> None:
        match = self._open.get(end.table)
        self._close(end.table)
        if match and _log.isEnabledFor(logging.INFO):
            others = [name for place, name in enumerate(match.players) if place != match.you]
            result = f"won {end.won}, drew {end.drawn}, lost {end.lost}"
            line = f"match {match.id} against {' and '.join(others)}: "
            line += result if end.finished else "handed on"
            _log.info("%s", one_line(f"{line} ({end.reason})" if end.reason else line, 500))
