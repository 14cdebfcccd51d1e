"""The study's tables."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from trimrank.study.planning.beyond import (
    ABLATION,
    CURVE,
    DEVELOPMENT_SETS,
    FOREST,
    FULL,
    PRIOR,
    SMP,
    TRIMMED,
)
from trimrank.study.present.beyond.summary import by_split, over_splits, set_groups, set_means
from trimrank.study.statistics.inference import Interval, normal_interval, paired_interval

Titles = Mapping[str, str]


def curves(scores: pd.DataFrame, titles: Titles) -> pd.DataFrame:
    """A row per data set, method and number of comparators."""
    rows = []
    for name, part in scores[scores["experiment"] == CURVE].groupby("dataset", sort=False):
        prior = by_split(part, PRIOR)
        for (method, n_pairs), point in part.groupby(["method", "n_pairs"], sort=False):
            values, first = by_split(part, method, n_pairs), point.sort_values("split").iloc[0]
            lead = over_splits(part, values - prior)
            if len(values) == 1:
                # One split has no spread of its own, so the interval is over its test objects.
                lead = normal_interval(lead.mean, first["prior_error"])
            rows.append(
                {"Data": titles[name], "Method": method, "Comparators": n_pairs or None}
                | {"First split": first["spearman"], "Splits": len(values), "Mean": values.mean()}
                | _interval("Lead over the prior", lead)
                | {"Worst lead": round((values - prior).min(), 3)}
                | {
                    "Decoder on in": int((point["n_active"] > 0).sum())
                    if method == TRIMMED
                    else None
                }
            )
    return _table(rows, "Comparators", "Decoder on in")


def ablation(scores: pd.DataFrame, titles: Titles) -> pd.DataFrame:
    """The whole method, then each removal, then the prior alone."""
    rows = []
    for name, part in scores.groupby("dataset", sort=False):
        removals = part[part["experiment"] == ABLATION]
        if removals.empty:
            continue
        n_pairs = removals["n_pairs"].iloc[0]
        whole = by_split(part, TRIMMED, n_pairs)
        variants = {
            "Whole method": whole,
            **_by_method(removals),
            "Prior alone": by_split(part, PRIOR),
        }
        for variant, values in variants.items():
            row = {"Data": titles[name], "Comparators": n_pairs, "Variant": variant}
            change = (
                {} if values is whole else _interval("Change", over_splits(part, values - whole))
            )
            rows.append(row | {"Spearman": values.mean()} | change)
    return pd.DataFrame(rows)


def costs(timings: pd.DataFrame, titles: Titles) -> pd.DataFrame:
    """Accuracy beside the time to fit and to predict."""
    rows = [
        {"Data": titles[row.dataset], "Method": row.method, "Comparators": row.n_pairs or None}
        | {"Spearman": row.spearman, "Fit": row.fit_seconds}
        | {"Predict 1,000 objects": 1000 * row.predict_seconds / row.n_test}
        for row in timings.itertuples()
    ]
    return _table(rows, "Comparators")


def trimmed_share(scores: pd.DataFrame) -> pd.DataFrame:
    """Per KEBI set: the trimmed method's share of full RPC."""
    means = set_means(scores, "spearman")[[PRIOR, FULL, TRIMMED]]
    return _with_averages(means.assign(**{"Share of full RPC": means[TRIMMED] / means[FULL]}))


def kendall(scores: pd.DataFrame, marks: Path) -> pd.DataFrame:
    """Per KEBI set: Kendall tau beside the published marks."""
    means = set_means(scores, "kendall")[[PRIOR, FULL, FOREST]]
    mark = pd.read_csv(marks, index_col="dataset")["kendall"]
    return _with_averages(means.assign(**{"Printed, best of six": mark}))


def losses(scores: pd.DataFrame, printed: Path) -> pd.DataFrame:
    """Per condition and set: rank loss beside the poster's."""
    poster, parts = pd.read_csv(printed).query("method == @SMP"), {}
    for condition, part in scores.groupby("condition", sort=False):
        theirs = poster[poster["condition"] == condition].set_index("dataset")["rank_loss"]
        means = set_means(part, "rank_loss")[[PRIOR, FOREST, SMP]]
        parts[condition] = _with_averages(means.assign(**{f"{SMP}, printed": theirs}))
    return pd.concat(parts, names=["Condition"]).reset_index(level=0)


def leads(scores: pd.DataFrame) -> pd.DataFrame:
    """The forest against each rival, on the development sets, the held-out ones and all."""
    rows = []
    for (reading, condition), part in scores.groupby(["reading", "condition"], sort=False):
        metric, rival, sign = ("kendall", FULL, 1) if reading == "ranks" else ("rank_loss", SMP, -1)
        for group, means in set_groups(set_means(part, metric)):
            lead = sign * (means[FOREST] - means[rival])
            rows.append(
                {"Read as": reading, "Condition": condition, "Sets": group, "Against": rival}
                | {"Metric": metric.replace("_", " ").capitalize(), "Wins": int((lead > 0).sum())}
                | _interval("Lead", paired_interval(lead))
            )
    return pd.DataFrame(rows)


def future_work(scores: pd.DataFrame, titles: Titles) -> pd.DataFrame:
    """Each option against the baseline of its experiment."""
    rows = []
    for (name, experiment), part in scores.groupby(["dataset", "experiment"], sort=False):
        variants = _by_method(part)
        baseline = next(iter(variants.values()))
        for method, values in variants.items():
            n_pairs = part.loc[part["method"] == method, "n_pairs"].iloc[0] or None
            row = {"Data": titles[name], "Experiment": experiment, "Method": method}
            row |= {"Comparators": n_pairs, "Spearman": values.mean()}
            lead = _interval("Lead", over_splits(part, values - baseline))
            rows.append(row if values is baseline else row | lead)
    return _table(rows, "Comparators")


def noise(scores: pd.DataFrame, titles: Titles) -> pd.DataFrame:
    """A row per kind and level of damage, a column per method."""
    rows = []
    for (name, kind, level), part in scores.groupby(["dataset", "experiment", "level"], sort=False):
        methods = _by_method(part)
        rows.append(
            {"Data": titles[name], "Damage": kind, "Level": f"{level:.0%}"}
            | {method: values.mean() for method, values in methods.items()}
            | _interval(f"{TRIMMED} over RGS", over_splits(part, methods[TRIMMED] - methods["RGS"]))
        )
    return pd.DataFrame(rows)


def _by_method(scores: pd.DataFrame) -> dict[str, pd.Series]:
    groups = scores.groupby("method", sort=False)
    return {method: part.set_index("split")["spearman"] for method, part in groups}


def _interval(heading: str, interval: Interval) -> dict[str, float]:
    # Rounded as they are shown, so that a lead near 0 is not written with an exponent.
    return dict(zip((heading, "From", "To"), np.round(interval, 3) + 0.0, strict=True))


def _table(rows: list[dict[str, Any]], *counts: str) -> pd.DataFrame:
    return pd.DataFrame(rows).astype(dict.fromkeys(counts, "Int64"))


def _with_averages(means: pd.DataFrame) -> pd.DataFrame:
    averages = pd.DataFrame({f"Mean of {name}": part.mean() for name, part in set_groups(means)}).T
    role = np.where(means.index.isin(DEVELOPMENT_SETS), "development", "held out")
    table = pd.concat([means.assign(Role=role).sort_values("Role", kind="stable"), averages])
    return table[["Role", *means]].rename_axis(index="Data", columns=None).reset_index()
