"""The catalogue of the appendices, and of the one experiment in chapter 4."""

from collections.abc import Iterator
from itertools import count
from typing import Any

from trimrank.study.planning.printed import PRINTED
from trimrank.study.planning.thesis import best_selector, selectors_of
from trimrank.study.planning.trimming import merge_jobs
from trimrank.study.present.names import SETTINGS
from trimrank.study.studies.thesis import _experiments as experiments
from trimrank.study.studies.thesis._catalogue import VARIED, Catalogue, describe
from trimrank.study.studies.thesis._chapter_5 import ALL, MODES, SPARSE

# OMIB has no empty pairs, so dropping them and dummy models are one experiment there.
_BY_SPARSITY = [("omib", 1), *((name, support) for name in SPARSE for support in (1, 0))]


def add_chapter_4(catalogue: Catalogue) -> None:
    """The two-swap search, which the thesis reports in words only."""
    catalogue.section = "4 Greedy search with two swaps"
    design = catalogue.designs["omib"]
    scores = merge_jobs(design.scores(design.slice(selector=name)) for name in ("egs", "egs_two"))
    inputs = {"scores": scores, "timings": experiments.costs(design, two_swaps=True)}
    caption = f"EGS on {design.title} with one or two swaps at a time (section 4.4.4.3). This table is ours."
    catalogue.add(
        "table",
        "two-swaps",
        caption,
        "present.thesis.tables:two_swaps",
        inputs,
        where=design.slice(),
    )


def add_appendix_a(catalogue: Catalogue) -> None:
    """The speed-ups."""
    catalogue.section = "A Implementation"
    inputs = {"timings": experiments.spearman_times(catalogue.context.seed), "printed": PRINTED}
    caption = (
        "One Spearman evaluation by Algorithms 20 and 21, both compiled. The thesis does not say how "
        "many evaluations its times cover, so only the speed-ups compare."
    )
    catalogue.add("table", "A.1", caption, "present.thesis.tables:spearman_times", inputs)
    design = catalogue.designs["movielens"]
    caption = (
        f"Our own table of the other speed-ups, on {design.title} with as many pairs as labels."
    )
    catalogue.add(
        "table",
        "speed-ups",
        caption,
        "present.thesis.tables:speed_ups",
        {"timings": experiments.speed_ups(design)},
    )


def add_appendix_b(catalogue: Catalogue) -> None:
    """Figures B.1 to B.146, numbered in order."""
    numbers = (f"B.{number}" for number in count(1))
    for catalogue.section, name, changes in _accuracy():
        panel = catalogue.panel(name, **changes)
        catalogue.figure(next(numbers), f"Test scores by T: {describe(panel)}.", "boxes", [panel])

    catalogue.section = "B.2 Training against test scores"
    for name, support in _BY_SPARSITY:
        panel = catalogue.panel(name, selector="pr", min_support=support)
        caption = f"Proxy score against test score of random sets: {describe(panel)}."
        catalogue.figure(next(numbers), caption, "scatter", [panel])

    catalogue.section = "B.3 Time and space"
    for name in ALL:
        for resource in ("time", "pairs"):
            catalogue.complexity(next(numbers), resource, [name])

    catalogue.section = "B.4 Robustness of RGS"
    for name, support in _BY_SPARSITY:
        for column in VARIED:
            for mode in MODES:
                panel = catalogue.panel(name, column, min_support=support, voting=mode)
                caption = f"Mean test score by T and “{SETTINGS[column]}”: {describe(panel)}."
                catalogue.figure(next(numbers), caption, "curves", [panel])


def add_appendix_c(catalogue: Catalogue) -> None:
    """LRANN."""
    catalogue.section = "C One network for all labels"
    scores = [job for design in catalogue.designs.values() for job in experiments.network(design)]
    caption = (
        "LRANN against full RPC and the mean order: the mean over the folds, with its 95% interval. "
        "LRANN's architecture is chosen on a third of each fold's training objects."
    )
    catalogue.add(
        "figure",
        "C.2",
        caption,
        "present.thesis.figures:network_against_rpc",
        {"scores": scores},
        titles=catalogue.titles,
    )


def _accuracy() -> Iterator[tuple[str, str, dict[str, Any]]]:
    """The section, data set and experiment of each figure of B.1."""
    section = "B.1.1 Ties by reverse label order"
    for name, support in sorted(_BY_SPARSITY, key=lambda pair: (pair[0] != "omib", pair[1])):
        for selector in selectors_of(name):
            for mode in MODES:
                yield section, name, {"selector": selector, "min_support": support, "voting": mode}

    section = "B.1.2 Ties by mean order when predicting"
    best = {name: {"selector": best_selector(name), "tie_order": "mean"} for name in ALL}
    for mode in MODES:
        for name in ALL:
            for with_id in (True, False):
                yield section, name, best[name] | {"voting": mode, "with_id": with_id}
    for name in ALL:
        for support in (1,) if name == "omib" else (1, 5):
            yield section, name, best[name] | {"comparator": "perfect", "min_support": support}

    for name in ALL:
        for mode in MODES:
            changes = {"selection_ties": "mean", "voting": mode}
            yield "B.1.3 Ties by mean order at both stages", name, best[name] | changes
