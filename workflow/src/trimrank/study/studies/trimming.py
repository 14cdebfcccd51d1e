"""Trimmed RPC: select pairs, train each pair's comparator once, and test the sets.

The thesis's experiments are built from these stages. As a part of a study (`trimming:`), it
compares selectors on named data sets.
"""

from typing import Any

from trimrank.study.planning.jobs import Context, Item
from trimrank.study.planning.trimming import Design, merge_jobs
from trimrank.study.present.names import SELECTORS


def plan(section: dict[str, Any], context: Context) -> list[Item]:
    """An overview of the data, then each data set's table and figures."""
    designs = []
    for name, given in section["datasets"].items():
        about = {"title": name, "train_sizes": [given["train_size"]], "large": False, **given}
        designs.append(Design(name, about, section | {"selectors": {}}, context))
    overview = Item(
        "table",
        "data",
        "The data sets, and the Spearman correlation of three constant orders on the test objects.",
        "trimrank.study.present.trimming.tables:overview",
        {"titles": {design.name: design.title for design in designs}},
        {"statistics": [design.statistics() for design in designs]},
        "Trimming the pairs",
        ("trimming",),
    )
    return [overview, *(item for design in designs for item in _items(design))]


def _items(design: Design) -> list[Item]:
    selectors, where = design.about["selectors"], design.slice(tie_order="mean")
    slices = [where | {"selector": selector} for selector in selectors]
    scores = {"scores": merge_jobs(design.scores(one) for one in slices)}
    summary = {"title": design.title, "where": where, "varied": "selector", "selectors": selectors}
    panels = [{"title": SELECTORS[one["selector"]], "where": one} for one in slices]
    how = f"{design.section['n_trees']} trees per pair, soft votes, ties by the mean order."

    def item(kind: str, suffix: str, caption: str, function: str, **settings: Any) -> Item:
        number, caption = design.name + suffix, f"{design.title}: {caption} {how}"
        about = "Trimming the pairs", ("trimming",)
        return Item(
            kind,
            number,
            caption,
            f"trimrank.study.present.trimming.{function}",
            settings,
            scores,
            *about,
        )

    mean = "mean test score of each selector with T comparators."
    return [
        item("figure", "", mean, "figures:curves", panels=[summary]),
        item("table", "", mean, "tables:selector_means", where=where, selectors=selectors),
        item("figure", "-spread", "test scores over the repeats.", "figures:boxes", panels=panels),
    ]
