"""The trials of the study, as plain data: which estimator, with which settings, on which rows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

TRIMMED, FOREST, PRIOR = "TrimmedRanker", "ForestRanker", "Prior"
MEAN, FULL, TRUTH, SMP = "Mean order", "Full RPC", "Generating model", "SMP-Rank"
CURVE, ABLATION = "curve", "ablation"
# The only KEBI sets that were looked at while the methods and their defaults were settled.
DEVELOPMENT_SETS = ("calhousing", "stock", "glass", "vowel", "bodyfat", "segment", "cold")
SEARCHES = {"RGS": "RandomizedGreedySelector", "EGS": "GreedySelector"}

Spec = dict[str, Any]
Trial = dict[str, Any]


def spec(name: str, **params: Any) -> Spec:
    """An estimator or selector of the library, for `study.comparison.methods.build`."""
    return {"class": f"trimrank.{name}", "params": params}


def rpc(trees: int, selector: str | None = None, n_pairs: int = 0, **params: Any) -> Spec:
    """The thesis's method: soft votes, counted, with ties by the mean order."""
    chooser = selector and spec(f"selection.{selector}", n_pairs=n_pairs, **params)
    comparator = spec("trees.ExtraTrees", n_estimators=trees)
    return spec("PairwiseRanker", selector=chooser, comparator=comparator)


def trial(
    experiment: str,
    method: str,
    estimator: Spec | None,
    n_pairs: int = 0,
    changes: Sequence[Sequence[Any]] = (),
) -> Trial:
    """One fit. `changes` spoil the training rows; no estimator means the generating model."""
    about = {"experiment": experiment, "method": method, "n_pairs": n_pairs}
    return about | {"estimator": estimator, "changes": list(changes)}


def curve(design: Mapping[str, Any], first_split: bool) -> Iterator[Trial]:
    """Accuracy against comparators, with the reference lines."""
    trees, search = design["trees"], design["search"]
    yield trial(CURVE, MEAN, spec("MeanOrderRanker"))
    yield trial(CURVE, PRIOR, spec("HodgeRanker"))
    yield trial(CURVE, FOREST, spec(FOREST))
    if design["source"] in ("sparse", "tribes"):
        yield trial(CURVE, TRUTH, None)
    if first_split or design["repeat_full_rpc"]:
        yield trial(CURVE, FULL, rpc(design["full_rpc_trees"] or trees))
    for n_pairs in design["n_pairs"]:
        if first_split or n_pairs <= (design["repeat_up_to"] or n_pairs):
            yield trial(CURVE, TRIMMED, spec(TRIMMED, n_pairs=n_pairs), n_pairs)
            yield trial(CURVE, search, rpc(trees, SEARCHES[search], n_pairs), n_pairs)


def ablation(n_pairs: int, trees: int, complete: bool) -> Iterator[Trial]:
    """`TrimmedRanker` with one part taken out. On complete rankings two parts do nothing."""
    without: dict[str, dict[str, Any]] = {
        "Mean order as the prior": {"prior": "mean"},
        "Random pairs": {"selector": spec("selection.RandomSelector", n_pairs=n_pairs)},
        "Wins, not graded outcomes": {"graded": 0},
        "No imputed outcomes": {"impute": False},
    }
    for method, params in without.items():
        if not (complete and params.keys() & {"prior", "impute"}):
            yield trial(ABLATION, method, spec(TRIMMED, n_pairs=n_pairs, **params), n_pairs)
    comparator = spec("trees.ExtraTrees", n_estimators=trees)
    counted = spec("study.evaluate.held_out.CountedVotes", n_pairs=n_pairs, comparator=comparator)
    yield trial(ABLATION, "Counted votes, no decoder or prior", counted, n_pairs)


def future_work(design: Mapping[str, Any]) -> Iterator[Trial]:
    """Section 7.2 of the thesis. The first trial of each experiment is its baseline."""
    n_pairs, trees = design["n_pairs"], design["trees"]

    def selectors(experiment: str, *rows: tuple[str, str, dict[str, Any]]) -> Iterator[Trial]:
        for method, name, params in rows:
            yield trial(experiment, method, rpc(trees, name, n_pairs, **params), n_pairs)

    rgs, eda = SEARCHES["RGS"], "EDASelector"
    yield from _top_k(design)
    yield from selectors(
        "Other searches (7.2.2)",
        ("RGS", rgs, {}),
        ("Best first", "BestFirstSelector", {}),
        ("Backward elimination", "BackwardSelector", {}),
    )
    yield from selectors(
        "Conditional EDA (7.2.2.3)", ("EDA", eda, {}), ("Conditional", "ConditionalEDASelector", {})
    )
    yield from selectors(
        "EDA's parameters (7.2.3)",
        ("20 rounds, best 50 of 100", eda, {}),
        *((f"{rounds} rounds", eda, {"n_iter": rounds}) for rounds in (5, 80)),
        *((f"Best {best} of 100", eda, {"n_best": best}) for best in (10, 90)),
        *((f"Best {n // 2} of {n}", eda, {"n_best": n // 2, "n_samples": n}) for n in (20, 500)),
    )
    yield from selectors(
        "RGS's parameters (7.2.3)",
        ("2,000 to 3,000 swaps, patience 100", rgs, {}),
        *((f"{n:,} swaps", rgs, {"min_iter": n, "max_iter": n}) for n in (30, 300, 30_000)),
        *(
            (f"Patience {n:,} alone", rgs, {"min_iter": 0, "patience": n, "max_iter": 10**6})
            for n in (10, 1000)
        ),
    )
    name = "Extremely Randomized Ranking (7.2.5)"
    yield from selectors(name, ("PR", "RandomSelector", {}))
    for members, rule in (5, "mean"), (25, "mean"), (25, "majority"):
        params = {
            "n_pairs": n_pairs,
            "n_rankers": members,
            "n_estimators": trees,
            "aggregation": rule,
        }
        yield trial(
            name, f"{members} members, {rule}", spec("ExtremelyRandomizedRanker", **params), n_pairs
        )
    yield from _tree_budget(design)
    links = design["n_labels"] - 1
    for method, name in ("PR", "RandomSelector"), ("Chain", "ChainSelector"):
        yield trial("Mean-order chain (7.2.7)", method, rpc(trees, name, links), links)
    yield from selectors(
        "Support-weighted PR (7.2.8)",
        ("PR without full coverage", "RandomSelector", {"full_coverage": False}),
        ("Weighted by support", "WeightedRandomSelector", {}),
    )


def _top_k(design: Mapping[str, Any]) -> Iterator[Trial]:
    cut = [["top", design["top_k"]]] if design["top_k"] else []
    readings = {
        "Unranked is unknown": None,
        "Unranked tie last": "keep",
        "Unranked last, by label": "label",
    }
    n_pairs, lists = design["n_pairs"], f"top-{design['top_k']} lists" if cut else "lists as given"
    rankers = {
        "RGS": rpc(design["trees"], SEARCHES["RGS"], n_pairs),
        TRIMMED: spec(TRIMMED, n_pairs=n_pairs),
    }
    for name, estimator in rankers.items():
        for method, ties in readings.items():
            changes = cut + ([["unranked last", ties]] if ties else [])
            yield trial(f"{name}, {lists} (7.2.1)", method, estimator, n_pairs, changes)


def _tree_budget(design: Mapping[str, Any]) -> Iterator[Trial]:
    n_pairs = design["n_pairs"]
    for budget in 40 * n_pairs, 8 * n_pairs:
        name = f"A budget of {budget:,} trees (7.2.6)"
        for count in n_pairs, 2 * n_pairs, 8 * n_pairs:
            estimator = rpc(budget // count, SEARCHES["RGS"], count)
            yield trial(name, f"RGS, M = {budget // count}", estimator, count)
        yield trial(name, f"{TRIMMED}, its own split", spec(TRIMMED, tree_budget=budget))


def noise(design: Mapping[str, Any]) -> Iterator[Trial]:
    """Section 7.2.4: the same methods as the training rows get worse."""
    n_pairs, trees = design["n_pairs"], design["trees"]
    methods = {
        TRIMMED: (spec(TRIMMED, n_pairs=n_pairs), n_pairs),
        "RGS": (rpc(trees, SEARCHES["RGS"], n_pairs), n_pairs),
        FULL: (rpc(trees), 0),
        FOREST: (spec(FOREST), 0),
        PRIOR: (spec("HodgeRanker"), 0),
    }
    for kind in "feature noise", "shuffled labels", "missing labels":
        for level in design["noise_levels"]:
            for method, (estimator, count) in methods.items():
                yield trial(kind, method, estimator, count, [[kind, level]]) | {
                    "level": float(level)
                }
