"""The catalogue of chapter 5."""

from typing import Any

from trimrank.study.planning.jobs import Job
from trimrank.study.planning.printed import PRINTED, experiments_of, printed_rows
from trimrank.study.planning.thesis import TITLES, best_selector, selectors_of
from trimrank.study.planning.trimming import merge_jobs
from trimrank.study.studies.thesis import _experiments as experiments
from trimrank.study.studies.thesis._catalogue import ON_TEST_SCORES, VARIED, Catalogue

ALL, SPARSE, SUSHI = list(TITLES), list(TITLES)[1:], ["sushi_0", "sushi_3"]
GRID_SETS = ["omib", "sushi_3", "movielens"]
MODES = ("hard", "soft")
_FEW_OBJECTS = 80


def add_chapter_5(catalogue: Catalogue) -> None:
    """Sections 5.1 to 5.6."""
    for section, add in [
        ("5.1 The data", _data),
        ("5.2 Full RPC: hard or soft votes, and the tree parameters", _grid),
        ("5.3 Random selection", _random),
        ("5.4 EDA, EGS and RGS", _searches),
        ("5.5 What else affects trimmed RPC", _meta_parameters),
        ("5.6 Time and space", _complexity),
    ]:
        catalogue.section = section
        add(catalogue)


def table_scores(catalogue: Catalogue, place: str) -> list[Job]:
    """The scores behind the printed cells of a table or section."""
    return merge_jobs(
        design.scores(design.slice(**changes))
        for name, design in catalogue.designs.items()
        for changes in experiments_of(place, name)
    )


def _table(catalogue: Catalogue, number: str, caption: str) -> None:
    scores = table_scores(catalogue, number)
    statistics = [design.statistics() for design in catalogue.designs.values()]
    inputs = {"printed": PRINTED, **({"scores": scores} if scores else {"statistics": statistics})}
    caption += " Columns marked “thesis” are the values printed in Hiard (2012)."
    catalogue.add(
        "table",
        number,
        caption,
        "present.thesis.tables:beside_printed",
        inputs,
        place=number,
        sets=catalogue.sets,
    )


def _data(catalogue: Catalogue) -> None:
    _table(
        catalogue,
        "5.1",
        "The data sets, and the test score of the mean order. On OMIB and Sushi_3 that score is calibrated.",
    )
    inputs = {"statistics": Job("describe", "examples", "trimrank.study.sources.examples:examples")}
    for number, caption, example, xlabel, ylabel in [
        (
            "5.2",
            "A clearing time of 0.18 s becomes a ranking of ten bins, the nearest first.",
            "bins",
            "Bin of clearing times, s",
            "Distance of its centre from 0.18 s",
        ),
        (
            "5.3",
            "The thesis's example of four ratings as a ranking; equal ratings go by movie id.",
            "ratings",
            "Label",
            "Stars",
        ),
    ]:
        catalogue.add(
            "figure",
            number,
            caption,
            "present.thesis.figures:ranking_example",
            inputs,
            example=example,
            xlabel=xlabel,
            ylabel=ylabel,
        )


def _grid(catalogue: Catalogue) -> None:
    designs, titles, sets = catalogue.designs, catalogue.titles, catalogue.sets
    inputs: dict[str, Any] = {"scores": [designs[name].grid_scores() for name in GRID_SETS]}
    caption = "The grid of parameters; every combination is tested in both modes."
    catalogue.add("table", "5.2", caption, "present.thesis.tables:grid_values", inputs, sets=sets)
    more = {"statistics": [designs[name].statistics() for name in GRID_SETS], "printed": PRINTED}
    caption = f"Full RPC's best parameters in each mode, beside those printed in the thesis. {ON_TEST_SCORES}"
    catalogue.add(
        "table", "5.3", caption, "present.thesis.tables:grid_optima", inputs | more, sets=sets
    )
    caption = f"Full RPC's best score with hard and with soft votes. {ON_TEST_SCORES}"
    catalogue.add(
        "figure", "5.4", caption, "present.thesis.figures:best_by_mode", inputs, titles=titles
    )
    printed = {r["dataset"]: float(r["value"]) for r in printed_rows() if r["what"] == "soft_wins"}
    caption = "The share of the grid at which soft votes score higher than hard votes."
    catalogue.add(
        "figure",
        "5.5",
        caption,
        "present.thesis.figures:wins_of_soft",
        inputs,
        titles=titles,
        printed=printed,
    )

    free = [{"dataset": n, "title": titles[n], "limit": designs[n].train_size} for n in GRID_SETS]
    few = [
        p | {"title": f"{p['title']}, ≤ {_FEW_OBJECTS} objects", "limit": _FEW_OBJECTS}
        for p in free
    ]
    for number, varied, what, panels in [
        ("5.6", "min_split", "n_min", free),
        ("5.7", "min_split", f"n_min, with at most {_FEW_OBJECTS} training objects", few),
        ("5.8", "max_features", "K", free + few),
        ("5.9", "n_trees", "M", free + few),
        ("5.10", "train_size", "the number of training objects", free),
    ]:
        caption = (
            f"Full RPC against {what}, with the other parameters at their best. {ON_TEST_SCORES}"
        )
        catalogue.add(
            "figure",
            number,
            caption,
            "present.thesis.figures:parameter_effect",
            inputs,
            varied=varied,
            panels=panels,
        )


def _random(catalogue: Catalogue) -> None:
    _table(
        catalogue,
        "5.4",
        "The pairs of each data set, those that a training object compares, and the values of T.",
    )
    for number, selector, how in [
        ("5.11", "pr", "that cover all labels where they can"),
        ("5.12", "pr_free", "with no regard for coverage"),
    ]:
        panels = [catalogue.panel(name, selector=selector) for name in ALL]
        catalogue.figure(number, f"Test scores of random sets {how}.", "boxes", panels)


def _searches(catalogue: Catalogue) -> None:
    caption = (
        "The proxy score on the training rankings against the test score; a dot is a random set."
    )
    catalogue.figure(
        "5.13", caption, "scatter", [catalogue.panel(name, selector="pr") for name in ALL]
    )
    for figure, table, names, what in [
        ("5.14", "5.5", ["omib"], "OMIB"),
        ("5.15", "5.6", SUSHI, "Sushi"),
        ("5.16", "5.7", ["movielens"], "MovieLens"),
    ]:
        panels = [catalogue.panel(name, selector=s) for name in names for s in selectors_of(name)]
        catalogue.figure(
            figure,
            f"All selectors on {what}.",
            "boxes",
            panels,
            n_columns=2 if what == "OMIB" else 3,
        )
        _table(
            catalogue,
            table,
            f"The searches on {what}: their mean of (score + 1) / 2 as a percentage of PR's.",
        )


def _meta_parameters(catalogue: Catalogue) -> None:
    _modes_and_sparsity(catalogue)
    for number, name in [
        ("5.23", "omib"),
        ("5.24", "movielens"),
        ("5.25", "sushi_0"),
        ("5.26", "sushi_3"),
    ]:
        caption = f"RGS on {TITLES[name]} as one tree parameter, or the number of training objects, changes."
        catalogue.figure(
            number, caption, "curves", [catalogue.panel(name, column) for column in VARIED]
        )
    _mean_order_ties(catalogue)


def _modes_and_sparsity(catalogue: Catalogue) -> None:
    panel = catalogue.panel
    panels = [panel("omib", selector="egs", voting=mode) for mode in MODES]
    catalogue.figure("5.17", "Hard against soft votes, for EGS on OMIB.", "boxes", panels)
    panels = [panel(name, voting=mode) for name in ["movielens", *SUSHI] for mode in MODES]
    catalogue.figure(
        "5.18", "Hard against soft votes, for RGS on the sparse sets.", "boxes", panels
    )
    panels = [panel(name, min_support=support) for name in SPARSE for support in (1, 0)]
    catalogue.figure(
        "5.19", "Empty pairs dropped (left), or kept as dummy models (right).", "boxes", panels
    )
    for number, name in zip(("5.20", "5.21", "5.22"), SPARSE, strict=True):
        caption = f"RGS on {TITLES[name]} among pairs that at least 0, 1, 2 or 5 training objects compare."
        catalogue.figure(
            number, caption, "boxes", [panel(name, min_support=s) for s in (0, 1, 2, 5)]
        )
    _table(
        catalogue,
        "5.8",
        "The T most represented pairs, beside the mean and SD of RGS with dummy models.",
    )


def _mean_order_ties(catalogue: Catalogue) -> None:
    def panel(name: str, **changes: Any) -> dict[str, Any]:
        return catalogue.panel(
            name, **{"selector": best_selector(name), "tie_order": "mean", **changes}
        )

    _table(
        catalogue,
        "5.9",
        "Test scores of three constant orders. OMIB's, and Sushi_3's mean order, are calibrated.",
    )
    panels = [panel(name, voting=mode) for name in ALL for mode in MODES]
    catalogue.figure("5.27", "Predictions whose ties go by the mean order.", "boxes", panels)
    _table(
        catalogue,
        "5.10",
        "The T most represented pairs with ties by the mean order, with hard and with soft votes.",
    )
    panels = [panel(name, voting="hard", with_id=False) for name in ALL]
    catalogue.figure(
        "5.28",
        "As Figure 5.27 with hard votes, but without the object id as a feature.",
        "boxes",
        panels,
    )

    panels = [panel(name, voting="hard", with_id=False, train_size=None) for name in SUSHI]
    inputs = {"scores": [experiments.folds(catalogue.designs[name]) for name in SUSHI]}
    caption = (
        "As Figure 5.28 on Sushi, but cross-validated: each repeat is averaged over the folds."
    )
    catalogue.add(
        "figure", "5.29", caption, "present.trimming.figures:boxes", inputs, panels=panels
    )

    perfect = "perfect models, which read their votes off the test rankings"
    catalogue.figure(
        "5.30", f"EGS on OMIB with {perfect}.", "boxes", [panel("omib", comparator="perfect")]
    )
    panels = [panel(name, comparator="perfect", min_support=s) for name in SPARSE for s in (1, 5)]
    catalogue.figure("5.31", f"RGS on the sparse sets with {perfect}.", "boxes", panels)
    _table(
        catalogue,
        "5.11",
        f"The T most represented pairs with ties by the mean order and {perfect}.",
    )
    panels = [
        panel(name, selector="rgs_long", comparator="perfect", min_support=5) for name in SPARSE
    ]
    swaps = catalogue.designs["omib"].section["selectors"]["rgs_long"].get("max_iter", 3000)
    caption = f"As the right column of Figure 5.31, but RGS may try {swaps:,} swaps."
    catalogue.figure("5.32", caption, "boxes", panels, n_columns=3)


def _complexity(catalogue: Catalogue) -> None:
    catalogue.complexity("5.33", "time", ALL)
    catalogue.complexity("5.34", "pairs", ALL)
