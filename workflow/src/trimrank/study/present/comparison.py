"""Tables and the critical-difference diagram, from tidy scores.

Ranks and tests compare data sets. With only one, they compare its folds; those share training
rows, so read the p-values as optimistic. `fold_interval` allows for the sharing.
"""

import textwrap
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from trimrank.study.present.names import BY_CONDITION, METRIC_NAMES
from trimrank.study.present.sheet import for_readers, p_value
from trimrank.study.present.theme import colour, new_figure
from trimrank.study.statistics import inference

Methods = Sequence[str] | None


def by_condition(
    scores: pd.DataFrame, methods: Methods = None
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each condition's scores of `methods`, in order of appearance."""
    chosen = scores if methods is None else scores[scores["method"].isin(methods)]
    return iter(chosen.groupby("condition", sort=False))


def means_table(scores: pd.DataFrame, metric: str, methods: Methods = None) -> pd.DataFrame:
    """A row per condition and data set, a column per method, and each condition's average."""
    parts = []
    for condition, part in by_condition(scores, methods):
        means = inference.mean_scores(part, metric)
        if len(means) > 1:
            means = pd.concat([means, means.mean().to_frame("average").T])
        parts.append(pd.concat({condition: means}, names=["Condition", "Data"]))
    return for_readers(
        pd.concat(parts).reset_index(allow_duplicates=True),
        split_by=["Condition"],
        title=BY_CONDITION,
    )


def ranks_table(scores: pd.DataFrame, metric: str, methods: Methods = None) -> pd.DataFrame:
    """Per condition: each method's mean rank, Friedman's test and Nemenyi's critical difference."""
    ranks, tests = {}, {}
    for condition, part in by_condition(scores, methods):
        results = _results(part, metric)
        ranks[condition] = inference.mean_ranks(results)
        tests[condition] = [*inference.friedman(results), inference.critical_difference(results)]
    headings = ["Friedman χ²", "p", "Critical difference"]
    columns = [pd.DataFrame(ranks.values(), list(ranks)), pd.DataFrame(tests, headings).T]
    table = pd.concat(columns, axis=1).rename_axis("Condition").reset_index(allow_duplicates=True)
    return for_readers(
        table,
        headings={name: f"Mean rank (1 is best) | {name}" for name in columns[0]},
        p_values=["p"],
        blanks=dict.fromkeys(columns[0], "the method is not run under this condition"),
    )


def post_hoc_table(
    scores: pd.DataFrame, metric: str, methods: Methods = None, control: str | None = None
) -> pd.DataFrame:
    """Per condition, `inference.post_hoc`. A positive gain means that the method is better."""
    parts = []
    for condition, part in by_condition(scores, methods):
        on_folds = part["dataset"].nunique() == 1
        ratio = part["n_test"].mean() / part["n_train"].mean() if on_folds else 0.0
        table = inference.post_hoc(_results(part, metric), control, ratio)
        table.insert(0, "condition", condition)
        parts.append(table)
    headings = {"low": "From", "high": "To", "p_value": "p (Holm)"}
    table = pd.concat(parts).rename(columns=lambda name: headings.get(name, name.capitalize()))
    return for_readers(table, headings={"Gain": "Mean lead"}, p_values=["p (Holm)"])


def critical_difference_figure(
    scores: pd.DataFrame, metric: str, methods: Methods = None
) -> Figure:
    """A diagram per condition: methods at their mean ranks, joined where they do not differ."""
    tables = {name: _results(part, metric) for name, part in by_condition(scores, methods)}
    most = max(table.shape[1] for table in tables.values())
    figure, panels = new_figure(len(tables), n_columns=1, size=(7.5, 1.05 + 0.22 * most))
    figure.set_layout_engine("constrained", hspace=0.08)
    unit = "data sets" if scores["dataset"].nunique() > 1 else "folds"
    for axes, (condition, results) in zip(panels, tables.items(), strict=True):
        _draw_diagram(axes, results)
        chance = inference.friedman(results).p_value
        axes.set_title(
            f"{BY_CONDITION.format(Condition=condition)}\n{METRIC_NAMES[metric]}: mean rank over "
            f"{len(results)} {unit} (1 is best; Friedman's p: {p_value(chance)})"
        )
    return figure


def _results(scores: pd.DataFrame, metric: str) -> pd.DataFrame:
    if scores["dataset"].nunique() == 1:
        scores = scores.assign(dataset=scores["repeat"] * scores["folds"] + scores["fold"])
    return inference.results_table(scores, metric)


def _draw_diagram(axes: Axes, results: pd.DataFrame) -> None:
    ranks = inference.mean_ranks(results).sort_values(kind="stable")
    gap, n = inference.critical_difference(results), len(ranks)
    groups = inference.cliques(ranks, gap)
    on_left, top, width = (n + 1) // 2, 1.0 + 0.5 * len(groups), max(n - 1, 1)
    for place, (method, rank) in enumerate(ranks.items()):
        left = place < on_left
        depth = top + (place if left else n - 1 - place)
        edge = 1 - 0.03 * width if left else n + 0.03 * width
        axes.plot([rank, rank, edge], [0, depth, depth], color=colour(method), linewidth=1.2)
        axes.plot(rank, 0, "o", color=colour(method), clip_on=False, zorder=4)
        label = f" {textwrap.fill(method, 40)} ({rank:.2f}) "
        axes.text(edge, depth, label, ha="right" if left else "left", va="center")
    for level, ends in enumerate(groups):
        axes.plot(ends, np.full(2, 0.55 + 0.5 * level), color="black", linewidth=3, zorder=3)
    note = f"A bar joins methods less than the critical difference apart ({gap:.2f}, Nemenyi, 5%)"
    axes.set_xlabel(note if n > 1 else "", fontsize=8, color="#555555")
    axes.set(xlim=(1 - 0.04 * width, n + 0.04 * width), ylim=(top + on_left - 0.5, 0))
    axes.set(xticks=range(1, n + 1), yticks=[])
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set(visible=True, bounds=(1, n))
