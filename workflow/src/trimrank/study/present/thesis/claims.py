"""The conclusions of section 5.7 as tests.

Each test has an effect, a 95% interval and a range in which the claim is true. It holds if the
interval lies inside that range, fails if it lies outside, and is undecided otherwise. Intervals
are over the repeats of a selector unless the test says otherwise, so they speak of this split.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from trimrank.study.planning.printed import PAPER
from trimrank.study.planning.thesis import TITLES, best_selector, selectors_of
from trimrank.study.present.scorecard import NOT_JUDGED, scorecard_row
from trimrank.study.present.thesis.grid import soft_lead
from trimrank.study.statistics.inference import paired_interval, verdict
from trimrank.study.statistics.slices import level, pick

_MARGIN = 0.02  # a change of score that we call small
_ENOUGH_OBJECTS = 300  # where the thesis says that learning converges (section 5.2.2.4)
Estimate = tuple[float, float, float]


class Claim(NamedTuple):
    """A statement, how it is tested, the effect with its interval, and where the claim is true."""

    statement: str
    test: str
    estimate: Estimate
    true_within: tuple[float, float] = (0, math.inf)


def judge_claims(
    sets: dict[str, Any],
    stand_ins: bool,
    scores: pd.DataFrame,
    grid: pd.DataFrame,
    timings: pd.DataFrame,
) -> pd.DataFrame:
    """The job."""
    claims = [("All", _rgs_is_best(scores, sets)), ("All", _time_ignores_labels(timings, sets))]
    for name, about in sets.items():
        own, where = pick(scores, {"dataset": name}), about["where"]
        found = [*_soft_votes(own, grid, where), *_ties(own, where), *_robustness(own, where)]
        found += [
            _proxy_is_relevant(own, where),
            *(_sparsity(own, where) if name != "omib" else []),
        ]
        claims += [(TITLES[name], claim) for claim in found]
    return pd.DataFrame(
        scorecard_row(
            *(PAPER, "§5.7", dataset, claim.statement),
            ours=claim.estimate[0],
            interval=claim.estimate[1:],
            rule=claim.test,
            verdict=NOT_JUDGED if stand_ins else verdict(claim.estimate, *claim.true_within),
        )
        for dataset, claim in sorted(claims, key=lambda pair: pair[1].statement)
    )


def _runs(scores: pd.DataFrame, where: dict[str, Any], **changes: Any) -> pd.DataFrame:
    """Scores with a row per repeat and a column per T."""
    return pick(scores, where, **changes).pivot_table("score", "repeat", "n_pairs")


def _soft_votes(scores: pd.DataFrame, grid: pd.DataFrame, where: dict[str, Any]) -> Iterator[Claim]:
    best = where | {"selector": best_selector(where["dataset"])}
    lead = _runs(scores, best) - _runs(scores, best, voting="hard")
    by_size = np.array([paired_interval(lead[size]) for size in lead])
    test = "Soft less hard, at the T where it is least; above 0"
    yield Claim("1. Soft votes help at every T", test, tuple(by_size.min(axis=0)))
    full = soft_lead(pick(grid, {key: where[key] for key in ("dataset", "train_size")}))
    yield Claim(
        "1. Soft votes help full RPC",
        "Soft less hard, over the tree settings; above 0",
        paired_interval(full),
    )


def _proxy_is_relevant(scores: pd.DataFrame, where: dict[str, Any]) -> Claim:
    sets = pick(scores, where, selector="pr")
    groups = sets.groupby("n_pairs")[["train_score", "score"]]
    within = sets[["train_score", "score"]] - groups.transform("mean")
    freedom = len(sets) - len(groups) - 2
    estimate = math.nan, math.nan, math.nan
    if freedom > 0:
        r = float(np.clip(within["train_score"].corr(within["score"]), -1 + 1e-12, 1 - 1e-12))
        half = scipy.stats.norm.ppf(0.975) / math.sqrt(freedom)
        estimate = r, math.tanh(math.atanh(r) - half), math.tanh(math.atanh(r) + half)
    test = "Correlation with the test score among random sets of one T; above 0"
    return Claim("2. The training proxy is worth maximising", test, estimate)


def _rgs_is_best(scores: pd.DataFrame, sets: dict[str, Any]) -> Claim:
    winners = pd.concat(
        pick(scores, about["where"], selector=None)
        .pivot_table("score", "n_pairs", "selector")[selectors_of(name)]
        .dropna()
        .idxmax(axis=1)
        for name, about in sets.items()
    )
    share = scipy.stats.binomtest(int((winners == "rgs").sum()), len(winners))
    test = "Share of data sets and T at which it has the best mean (Wilson interval); above 0.5"
    estimate = share.statistic, *share.proportion_ci(method="wilson")
    return Claim("3. RGS is the best selector in most cases", test, estimate, (0.5, math.inf))


def _sparsity(scores: pd.DataFrame, where: dict[str, Any]) -> Iterator[Claim]:
    strict = _runs(scores, where, min_support=5)
    test = "RGS with 5 objects a pair less RGS with 1, mean over T; above 0"
    yield Claim(
        "4. A minimum support helps",
        test,
        paired_interval((strict - _runs(scores, where)).mean(axis=1)),
    )
    lead = strict - _runs(scores, where, selector="support").iloc[0]
    test = "RGS with 5 objects a pair less them, mean over T; above 0"
    yield Claim("4. The most represented pairs are worse", test, paired_interval(lead.mean(axis=1)))
    modes = [_runs(scores, where, tie_order="mean", voting=voting) for voting in ("soft", "hard")]
    leads = level(scores, where, "mean_order") - pd.concat(modes, axis=1, ignore_index=True)
    test = "Mean order less RGS (ties by mean order) at its best T and mode; above 0"
    least = tuple(np.min([paired_interval(leads[setting]) for setting in leads], axis=0))
    yield Claim("5. On sparse data the mean order alone is best", test, least)


def _ties(scores: pd.DataFrame, where: dict[str, Any]) -> Iterator[Claim]:
    best = where | {"selector": best_selector(where["dataset"])}
    lead = _runs(scores, best, tie_order="mean") - _runs(scores, best)
    test = f"Ties by mean order less by reverse label order, at the least T; above {_MARGIN}"
    yield Claim(
        "5. The tie order matters at small T",
        test,
        paired_interval(lead.iloc[:, 0]),
        (_MARGIN, math.inf),
    )


def _time_ignores_labels(timings: pd.DataFrame, sets: dict[str, Any]) -> Claim:
    runs = pd.concat(pick(timings, about["where"]) for about in sets.values())
    fit = scipy.stats.linregress(np.log(runs["n_labels"]), np.log(runs["search_seconds"]))
    half = scipy.stats.t.ppf(0.975, len(runs) - 2) * fit.stderr
    test = "Exponent of N in its time, over data sets and T (rankings also grow longer); within 0.1 of 0"
    estimate = fit.slope, fit.slope - half, fit.slope + half
    return Claim(
        "6. RGS's time does not depend on the number of labels", test, estimate, (-0.1, 0.1)
    )


def _robustness(scores: pd.DataFrame, where: dict[str, Any]) -> Iterator[Claim]:
    standard = _runs(scores, where)
    changes = [
        paired_interval((_runs(scores, where, **{column: value}) - standard).mean(axis=1))
        for column in ("max_features", "min_split", "n_trees")
        for value in pick(scores, where, **{column: None})[column].unique()
    ]
    test = (
        f"The largest change that one of K, n_min and M makes, mean over T; within {_MARGIN} of 0"
    )
    largest = max(changes, key=lambda change: abs(change[0]))
    yield Claim("7. RGS is robust to the tree parameters", test, largest, (-_MARGIN, _MARGIN))

    sizes = pick(scores, where, train_size=None)["train_size"]
    fewer = where | {"train_size": int(sizes[sizes <= min(_ENOUGH_OBJECTS, sizes.max() - 1)].max())}
    rpc_loss = level(scores, where, "full") - level(scores, fewer, "full")
    extra_loss = (standard - _runs(scores, fewer)).mean(axis=1) - rpc_loss
    test = (
        f"Its loss with {fewer['train_size']} objects less full RPC's, mean over T; below {_MARGIN}"
    )
    yield Claim(
        "7. RGS needs no more objects than full RPC",
        test,
        paired_interval(extra_loss),
        (-math.inf, _MARGIN),
    )
