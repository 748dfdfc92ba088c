"""The joint fit of points: the strengths whose differences best give all the leads in score.

It is least squares, with each game weighted by its deals. So two bots that meet only each other
differ by their total lead over their total deals, which the way that games end does not bias.
"""

from collections.abc import Mapping

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import cg
from scipy.special import stdtrit

from arena.games.rules import Rules
from arena.league.bradley_terry import Floats
from arena.league.evidence import FINER, Evidence
from arena.league.fit import CurrentVersions, EveryVersion, Pairings, blend, in_order, prior_of
from arena.league.fitted import Points
from arena.league.points import cost_of_a_forfeit

_PRIOR_DEALS = 0.01
"""Points have no scale that is known beforehand, so the prior only ties a bot's versions together.
"""
_FIELD_GAMES = 20
"""A bot with fewer is left out of the field's mean, or it would blur all the rest."""


def fit_points(
    evidence: Evidence, rules: Rules, labels: Mapping[str, str] | None = None
) -> dict[str, Points]:
    """By bot, for the same versions as `fit` rates. The sums are those of `PointsEvidence`."""
    ids, versions = in_order(evidence)
    pairings = Pairings(evidence, ids)
    if not pairings.games.size:
        return {}
    design, prior = pairings.design, _PRIOR_DEALS * prior_of(versions)
    from_games = sparse.csr_array(design.T @ (sparse.diags_array(pairings.games) @ design))
    information = sparse.csr_array(from_games + prior)
    scaling = sparse.diags_array(1 / information.diagonal())
    pulls = design.T @ (pairings.scores - pairings.luck)
    strengths = cg(information, pulls, rtol=1e-10, M=scaling)[0]

    games = np.array([version.games for version in versions])
    rounds = np.array([version.matches for version in versions])
    current = CurrentVersions(versions, labels, design, prior, games >= _FIELD_GAMES)
    # Each round of the seats tells of all its sides but one, and the fit uses up one for each bot.
    seen = rounds.sum() * (rules.sides - 1) / rules.sides
    freedom = seen - len(ids) + current.groups.max() + 1
    whole, total = np.ones(len(pairings.games)), from_games.trace()
    scatter = pairings.scatter(design @ strengths, whole)
    size = pairings.scatter(0 * whole, whole).trace() / total

    def errors_of(some: CurrentVersions | EveryVersion) -> Floats:
        behind, most = some.matches_behind(rounds), cost_of_a_forfeit(rules)
        if freedom < 1:
            return np.full(behind.shape, float(most))
        noise = max(scatter.trace(), 0) / total * seen / freedom
        unit, by_scatter = some.variances(information, scatter + noise * prior)
        # Results that have all been alike do not show that the next could not be otherwise.
        variances = np.maximum(blend(noise * unit, by_scatter, behind), size * unit / behind)
        return np.asarray(stdtrit(freedom, 0.975) * np.sqrt(variances) / FINER).clip(0, most)

    every, errors = EveryVersion(versions, current), errors_of(current)
    histories = every.by_bot(strengths / FINER, errors_of(every), errors)
    columns = current.at, current.above_the_mean(strengths) / FINER, errors, current.in_field
    return {
        versions[at].bot: Points(mean, error, in_field, histories[versions[at].bot])
        for at, mean, error, in_field in zip(*(each.tolist() for each in columns), strict=True)
    }
