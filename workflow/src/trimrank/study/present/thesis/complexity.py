"""Figures of the time and the comparators that it takes to reach a share of full RPC."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from trimrank.study.present.names import SELECTORS
from trimrank.study.present.theme import colour, new_figure
from trimrank.study.present.thesis.grid import PARAMETERS
from trimrank.study.statistics.slices import pick

_KEYS = ["selector", "n_pairs", *PARAMETERS]
_SHARES = (0.7, 0.8, 0.9)
_GOALS = [*map(str, _SHARES), "best"]


def time_to_reach(
    scores: pd.DataFrame, timings: pd.DataFrame, panels: list[dict[str, Any]]
) -> Figure:
    """The quickest setting of each selector that reaches each goal."""
    figure, all_axes = new_figure(len(panels), size=(6, 3.6))
    for axes, panel in zip(all_axes, panels, strict=True):
        means = _means(scores, panel).merge(
            pick(timings, {"dataset": panel["where"]["dataset"]}), on=_KEYS
        )
        means["cost"] = means["select_seconds"] + means["train_seconds"]
        chosen = cheapest(means, _reference(means), panel["selectors"])
        _draw(axes, chosen, panel, "CPU seconds")
        axes.bar(
            chosen["x"],
            chosen["select_seconds"],
            color="none",
            hatch="/////",
            linewidth=0.4,
            ec="black",
        )
    _legend(
        figure,
        Patch(facecolor="white", edgecolor="black", hatch="/////", label="Of which selecting"),
    )
    return figure


def pairs_to_reach(scores: pd.DataFrame, panels: list[dict[str, Any]]) -> Figure:
    """The fewest comparators with which each selector reaches each goal, with the standard trees."""
    figure, all_axes = new_figure(len(panels), size=(6, 3.6))
    for axes, panel in zip(all_axes, panels, strict=True):
        means = _means(scores, panel)
        standard = pick(means, panel["where"], selector=None).assign(
            cost=lambda rows: rows["n_pairs"]
        )
        _draw(
            axes,
            cheapest(standard, _reference(means), panel["selectors"]),
            panel,
            "Comparators (T)",
        )
    _legend(figure)
    return figure


def cheapest(means: pd.DataFrame, reference: float, selectors: list[str]) -> pd.DataFrame:
    """The row of least `cost` for each selector and goal that it reaches, at its place `x`."""
    chosen = []
    for at, selector in enumerate([*selectors, "full"]):
        own = means[means["selector"] == selector]
        goals = [share * reference for share in _SHARES if selector != "full"]
        for step, goal in enumerate([*goals, own["score"].max()]):
            reaching = own[own["score"] >= goal].nsmallest(1, "cost")
            chosen.append(reaching.assign(x=at * (len(_GOALS) + 1) + step))
    return pd.concat(chosen)


def _means(scores: pd.DataFrame, panel: dict[str, Any]) -> pd.DataFrame:
    rows = pick(scores, panel["where"], **dict.fromkeys(["voting", *_KEYS]))
    return rows.groupby([*_KEYS, "voting"], as_index=False)["score"].mean()


def _reference(means: pd.DataFrame) -> float:
    return pick(means, {"selector": "full"})["score"].max()


def _draw(axes: Axes, chosen: pd.DataFrame, panel: dict[str, Any], ylabel: str) -> None:
    shades = [colour(SELECTORS[selector]) for selector in chosen["selector"]]
    axes.bar(chosen["x"], chosen["cost"], color=shades, log=True)
    starts = np.arange(len(panel["selectors"]) + 1) * (len(_GOALS) + 1)
    ticks = [*(start + step for start in starts[:-1] for step in range(len(_GOALS))), starts[-1]]
    axes.set_xticks(ticks, [*_GOALS * len(panel["selectors"]), "best"], fontsize=7)
    names = axes.secondary_xaxis(-0.07)
    names.set_xticks(
        [*(starts[:-1] + 1.5), starts[-1]], [SELECTORS[s] for s in [*panel["selectors"], "full"]]
    )
    names.tick_params(length=0)
    names.spines["bottom"].set_visible(False)
    names.set_xlabel("Goal, as a share of full RPC's best score")
    axes.set(title=panel["title"], ylabel=ylabel, xlim=(-1, starts[-1] + 1))
    scores = axes.twinx()
    scores.plot(
        chosen["x"], chosen["score"], "D", color="black", mec="white", ms=5, label="Score reached"
    )
    scores.set_ylabel("Spearman correlation on test objects")
    scores.spines["right"].set_visible(True)
    scores.grid(visible=False)


def _legend(figure: Figure, *extra: Patch) -> None:
    figure.legend(handles=[figure.axes[-1].lines[0], *extra], loc="outside lower center", ncols=2)
