"""The joint fit: the ratings that best explain all of a league's or a season's games at once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, compress, count, pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from arena.league.bradley_terry import Floats, Matrix, Model
from arena.league.elo import ELO
from arena.league.evidence import UNITS, Evidence, PlayedVersion, Sums
from arena.league.fitted import BOT_SPREAD, CENTRE, VERSION_SPREAD, Fitted, FittedVersion
from arena.league.strength import Z_95

Indices: TypeAlias = NDArray[np.intp]

_FIELD_ERROR = 100
"""A bot that is known less well is left out of the field's mean, or it would blur all the rest."""
_FEW_MATCHES, _MANY_MATCHES = 10, 30
"""Between these, a version's interval passes from the model's variance to that observed."""
_SQUARE = [[4, 5, 6], [5, 7, 8], [6, 8, 9]]
"""Where in a pairing's sums each product of its three figures is."""
_BLOCK = 2_000
"""The most versions whose errors are found together. That takes a dense matrix."""
_HISTORY_BLOCK = 400
"""Likewise for bots' earlier versions, which may be many times as many."""


def fit(evidence: Evidence, labels: Mapping[str, str] | None = None) -> list[Fitted]:
    """Rate one version of each bot: that in `labels` if it has played, or else the last to play."""
    ids, versions = in_order(evidence)
    pairings = Pairings(evidence, ids)
    if not pairings.games.size:
        return []
    model = Model(pairings.design, pairings.games, prior_of(versions))
    strengths = model.solve(pairings.scores)
    # Cards sway a close game more than a lopsided one, and luck is reckoned for a close one.
    chances = model.chances(strengths)
    sway = 4 * chances * (1 - chances)
    if pairings.luck.any():
        strengths = model.solve(pairings.scores - sway * pairings.luck, strengths)
    information = model.information(strengths)
    observed = pairings.scatter(model.chances(strengths), sway) + model.prior

    known = Z_95 * ELO / np.sqrt(information.diagonal()) <= _FIELD_ERROR
    current = CurrentVersions(versions, labels, model.design, model.prior, known)
    every, matches = EveryVersion(versions, current), np.array([each.matches for each in versions])

    def errors_of(some: CurrentVersions | EveryVersion) -> Floats:
        variances = blend(*some.variances(information, observed), some.matches_behind(matches))
        return Z_95 * ELO * np.sqrt(variances)

    errors, elos = errors_of(current), CENTRE + ELO * current.above_the_mean(strengths)
    histories = every.by_bot(ELO * strengths, errors_of(every), errors, CENTRE)
    columns = current.at, elos, errors, current.groups + 1, current.in_field
    fitted = []
    for at, elo, error, group, in_field in zip(*(each.tolist() for each in columns), strict=True):
        bot, label, games = versions[at].bot, versions[at].label, versions[at].games
        fitted.append(Fitted(bot, label, elo, error, games, group, in_field, None, histories[bot]))
    return fitted


def in_order(evidence: Evidence) -> tuple[list[str], list[PlayedVersion]]:
    """The versions that have played, and their ids: by bot, and then oldest first."""
    played = {id: version for id, version in evidence.versions.items() if version.games > 0}
    ids = sorted(played, key=lambda id: (played[id].bot, played[id].first, id))
    return ids, [played[id] for id in ids]


class CurrentVersions:
    """The one version of each bot that is rated, and the field that it is measured against."""

    def __init__(
        self,
        versions: Sequence[PlayedVersion],
        labels: Mapping[str, str] | None,
        design: Matrix,
        prior: Matrix,
        known: NDArray[np.bool_],
    ) -> None:
        """`known` says of each version whether it has played enough to count towards a mean."""
        named = [(labels or {}).get(version.bot) == version.label for version in versions]
        latest = sorted(range(len(versions)), key=lambda each: (named[each], versions[each].last))
        self.at = at = np.array(sorted({versions[each].bot: each for each in latest}.values()))
        self.groups = groups = _groups(design, prior, at)
        self.in_field = in_field = known[at] | (np.bincount(groups, known[at]) < 2)[groups]
        each_current = sparse.eye_array(len(versions), format="csr")[at]
        members = sparse.eye_array(groups.max() + 1, format="csr")[groups].T
        shares = sparse.diags_array(in_field / np.bincount(groups, in_field)[groups])
        self.means = sparse.csr_array(members @ shares @ each_current)
        """Turns the strengths into each group's mean."""
        self._order = np.concatenate([at, np.array(latest)[~np.isin(latest, at)][::-1]])

    def above_the_mean(self, strengths: Floats) -> Floats:
        return np.asarray(strengths[self.at] - (self.means @ strengths)[self.groups])

    def matches_behind(self, matches: Indices) -> Indices:
        """How many matches each of its figures rests on, given those of each version."""
        return np.take(matches, self.at)

    def variances(self, information: Matrix, observed: Matrix) -> tuple[Floats, Floats]:
        """Of each one's distance from its group's mean: the model's, and the sandwich.

        The versions outside its block are taken as known.
        """
        found = []
        for start in range(0, len(self.groups), _BLOCK):
            block, theirs = self._order[start : start + _BLOCK], self.groups[start : start + _BLOCK]
            distances = np.eye(len(block), len(theirs)) - self.means[theirs][:, block].toarray().T
            found.append(_variances(distances, block, information, observed))
        by_model, by_scatter = np.hstack(found)
        return by_model, by_scatter


class EveryVersion:
    """The versions of the bots that have several.

    Its arrays have two rows: for the distance of each from the field's mean, and from the last.
    """

    def __init__(self, versions: Sequence[PlayedVersion], current: CurrentVersions) -> None:
        self._versions, self._current, self._follows = versions, current, _follows(versions)
        self._wanted = self._follows | np.roll(self._follows, -1)
        self._groups = current.groups[np.cumsum(~self._follows) - 1]

    def matches_behind(self, matches: Indices) -> Indices:
        return np.stack([matches, np.minimum(matches, np.roll(matches, 1))])

    def variances(self, information: Matrix, observed: Matrix) -> tuple[Floats, Floats]:
        """As for the current versions. Two versions share what is not known of their opponents."""
        found = np.zeros((2, 2, count := len(self._versions)))
        for start in range(0, count, _HISTORY_BLOCK):
            block = np.arange(max(start - 1, 0), min(start + _HISTORY_BLOCK, count))
            if (own := block[self._wanted[block] & (block >= start)]).size:
                each, last = (1.0 * np.equal.outer(block, at) for at in (own, own - 1))
                means = self._current.means[self._groups[own]][:, block].toarray().T
                distances = np.hstack([each - means, each - last])
                both = _variances(distances, block, information, observed)
                found[:, :, own] = both.reshape(2, 2, -1)
        return found[0], found[1]

    def by_bot(
        self, strengths: Floats, errors: Floats, current_errors: Floats, centre: float = 0
    ) -> Mapping[str, tuple[FittedVersion, ...]]:
        """A current version keeps the error that the ladder gives it, from a larger block."""
        ratings = centre + strengths - (self._current.means @ strengths)[self._groups]
        own_errors, changes = errors[0].copy(), strengths - np.roll(strengths, 1)
        own_errors[self._current.at] = current_errors
        figures = np.stack([ratings, own_errors, changes, errors[1]], axis=1)
        found: dict[str, list[FittedVersion]] = {each.bot: [] for each in self._versions}
        for at in np.flatnonzero(self._wanted).tolist():
            version, own = self._versions[at], figures[at, : 4 if self._follows[at] else 2]
            found[version.bot].append(FittedVersion(version.label, version.games, *own.tolist()))
        return {bot: tuple(own) for bot, own in found.items()}


def _variances(distances: Floats, block: Indices, information: Matrix, observed: Matrix) -> Floats:
    """Of each column's sum of the block's strengths: a row by the model, and the sandwich."""
    pulls = np.linalg.solve(information[block][:, block].toarray(), distances)
    scattered = pulls * (observed[block][:, block].toarray() @ pulls)
    return np.stack([(distances * pulls).sum(axis=0), scattered.sum(axis=0).clip(0)])


class Pairings:
    """The sums of the evidence, as arrays."""

    def __init__(self, evidence: Evidence, ids: Sequence[str]) -> None:
        played = [each[0] and "|" not in name for name, each in evidence.sums.items()]
        alone = list(compress(evidence.sums, played))
        joint = [name.split("|") for name in evidence.sums if "|" in name]
        rows = {name: row for row, name in enumerate(alone)} if joint else {}
        joint = [both for both in joint if both[0] in rows and both[1] in rows]
        own = _table(list(compress(evidence.sums.values(), played)), 10) / UNITS
        self.games, self.scores, self.luck = own[:, 1:4].T.copy()
        self.design = _design(alone, ids)
        shared = _table([evidence.sums["|".join(both)] for both in joint], 9) / UNITS
        # Each stands for itself and its mirror image, and a pairing's own are their own.
        self._products = (
            np.concatenate([own[:, np.array(_SQUARE)] / 2, shared.reshape(-1, 3, 3)]) / UNITS
        )
        ends = np.array([(rows[one], rows[other]) for one, other in joint], int).reshape(-1, 2)
        self._ones, self._others = (np.concatenate([np.arange(len(own)), end]) for end in ends.T)

    def scatter(self, expected: Floats, sway: Floats) -> Matrix:
        """The sum over matches of the square of each one's pull on the strengths.

        Taking a match as a whole allows for all that its games share, such as mirrored cards.
        """
        surprise = np.stack([-expected, np.ones_like(expected), -sway], axis=1)
        ones, others = self._ones, self._others
        squares = np.einsum("ka,kab,kb->k", surprise[ones], self._products, surprise[others])
        between = sparse.csr_array((squares, (ones, others)), shape=(len(expected),) * 2)
        half = self.design.T @ (between @ self.design)
        return sparse.csr_array(half + half.T)


def _table(sums: Sequence[Sums], width: int) -> Floats:
    return np.fromiter(chain.from_iterable(sums), float, len(sums) * width).reshape(-1, width)


def _design(pairings: Sequence[str], ids: Sequence[str]) -> Matrix:
    """A side is as strong as the mean of its entrants."""
    columns = {id: column for column, id in enumerate(ids)}
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    sides = np.fromiter(map(numbers.__getitem__, " ".join(pairings).split()), int)
    # A side of one entrant has it at both ends.
    ends = [
        [columns[side.partition("+")[0]] for side in numbers],
        [columns[side.rpartition("+")[2]] for side in numbers],
    ]
    each = sparse.eye_array(len(ids), format="csr")
    strengths = sparse.csr_array(each[np.array(ends[0], int)] + each[np.array(ends[1], int)])
    ours, theirs = sides.reshape(-1, 2).T
    return sparse.csr_array((strengths[ours] - strengths[theirs]) / 2)


def prior_of(versions: Sequence[PlayedVersion]) -> Matrix:
    """A bot's first version is drawn towards the centre, and each other towards the one before."""
    follows = _follows(versions)
    steps = sparse.eye_array(len(follows)) - sparse.diags_array(follows[1:] * 1.0, offsets=-1)
    spreads = np.where(follows, VERSION_SPREAD, BOT_SPREAD) / ELO
    return sparse.csr_array(steps.T @ sparse.diags_array(spreads**-2) @ steps)


def _follows(versions: Sequence[PlayedVersion]) -> NDArray[np.bool_]:
    """Whether each is a later version of the same bot as the one before."""
    return np.array([False, *(one.bot == other.bot for one, other in pairwise(versions))])


def _groups(design: Matrix, prior: Matrix, current: Indices) -> Indices:
    """The group of each current version, from 0 for the largest."""
    met = abs(design)
    labels = connected_components(sparse.csr_array(met.T @ met + abs(prior)))[1][current]
    largest_first = np.argsort(-np.bincount(labels), kind="stable")
    return np.argsort(largest_first)[labels]


def blend(by_model: Floats, by_scatter: Floats, matches: Indices) -> Floats:
    trust = np.interp(matches, [_FEW_MATCHES, _MANY_MATCHES], [0, 1])
    # Matches lie closer to a fit that was made from them than to the truth.
    widening = 1 + 2 / matches
    return (1 - trust) * by_model + trust * widening * by_scatter
