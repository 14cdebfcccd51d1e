"""Our own methods against both papers, and the thesis's future work. See docs/beyond.md."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from trimrank.study._layout import RESOURCES
from trimrank.study.planning import beyond as design
from trimrank.study.planning.beyond import FOREST, FULL, PRIOR, SMP, TRIMMED, Trial, rpc, spec
from trimrank.study.planning.jobs import Context, Item, Job, raw_data

_RAW = {"movielens": "ml-100k", "sushi_0": "sushi3", "sushi_3": "sushi3"}
# Sets that share a job, so that each job is worth its start.
_SEMI_SYNTHETIC = (
    ("fried", "calhousing"),
    ("elevators", "cpu-small"),
    ("pendigits", "segment"),
    (
        "authorship",
        "bodyfat",
        "glass",
        "housing",
        "iris",
        "stock",
        "vehicle",
        "vowel",
        "wine",
        "wisconsin",
    ),
)
_REAL = ("sushi", "cold", "diau", "dtt", "heat", "spo")


def plan(section: dict[str, Any], context: Context) -> list[Item | Job]:
    """The items of each part that the section asks for, and the check of our claims."""
    curves = [
        job
        for name, about in section["curves"].items()
        for job in _curve_jobs(name, about, context)
    ]
    kebi = [] if section["kebi"] is None else list(_kebi_jobs(section["kebi"], context))
    steps: list[Item | Job] = []
    if curves:
        steps += _curve_items(section["curves"], curves, context)
    if kebi:
        steps += _kebi_items(kebi)
    if section["future_work"]:
        steps += _future_items(section["future_work"], context)
    if section["claims"] and curves + kebi:
        inputs = {key: jobs for key, jobs in (("curves", curves), ("kebi", kebi)) if jobs}
        steps.append(
            Job("check", "beyond", "trimrank.study.present.beyond.claims:check", inputs=inputs)
        )
    return steps


def _item(
    section: str,
    kind: str,
    number: str,
    function: str,
    caption: str,
    inputs: dict[str, Any],
    **settings: Any,
) -> Item:
    module = "figures" if kind == "figure" else "tables"
    function = f"trimrank.study.present.beyond.{module}:{function}"
    return Item(kind, f"N.{number}", caption, function, settings, inputs, section, ("beyond",))


def _job(
    name: str,
    dataset: str,
    about: dict[str, Any],
    splits: Iterable[int],
    trials: Iterable[Trial],
    context: Context,
    timed: bool = False,
) -> Job:
    data = {key: about[key] for key in ("source", "options", "n_test")}
    settings: dict[str, Any] = {"dataset": dataset, "data": data, "splits": list(splits)}
    settings |= {"trials": list(trials), "seed": context.seed, "timed": timed}
    inputs = {"raw": raw_data(_RAW[about["source"]])} if about["source"] in _RAW else {}
    stage, function = (
        "measure" if timed else "evaluate",
        "trimrank.study.evaluate.held_out:run_trials",
    )
    return Job(stage, f"beyond-{name}", function, settings, inputs, memory_mb=4000)


def _curve_jobs(name: str, about: dict[str, Any], context: Context) -> Iterator[Job]:
    removals = []
    if about["ablate_at"]:
        if about["ablate_at"] not in about["n_pairs"]:
            raise ValueError(f"beyond.curves.{name}: ablate_at must be one of n_pairs.")
        removals = list(
            design.ablation(about["ablate_at"], about["trees"], about["source"] == "omib")
        )
    first, later = ([*design.curve(about, is_first), *removals] for is_first in (True, False))
    splits = range(about["splits"] * context.repeats)
    if first == later:
        yield _job(name, name, about, splits, first, context)
        return
    yield _job(name, name, about, splits[:1], first, context)
    if splits[1:]:
        yield _job(f"{name}-repeats", name, about, splits[1:], later, context)


def _curve_items(curves: dict[str, Any], jobs: list[Job], context: Context) -> Iterator[Item]:
    titles = {name: about["title"] or name for name, about in curves.items()}
    item = partial(
        _item, "Beyond the papers: a prior, a few comparators and a decoder", titles=titles
    )
    scores = {"scores": jobs}
    caption = "Spearman against comparators: mean and standard error over the splits that ran every method."
    yield item("figure", "1", "curves", caption, scores)
    caption = (
        "Spearman on the first split (the thesis's, for its data) and over all splits, with the "
        "lead over the prior alone and its paired 95% interval."
    )
    yield item("table", "1", "curves", caption, scores)
    if any(about["ablate_at"] for about in curves.values()):
        caption = f"{TRIMMED} with one part taken out: the change and its paired 95% interval."
        yield item("table", "2", "ablation", caption, scores)
    timings = []
    for name, about in curves.items():
        if about["time_at"]:
            trials = design.curve(about | {"n_pairs": about["time_at"]}, first_split=True)
            kept = [trial for trial in trials if trial["method"] not in (design.TRUTH, design.MEAN)]
            timings.append(_job(name, name, about, [0], kept, context, timed=True))
    if timings:
        caption = (
            "Spearman against CPU time on one thread, on the first split. Numbers are comparators."
        )
        yield item("figure", "2", "costs", caption, {"timings": timings})
        yield item(
            "table", "3", "costs", "Spearman and CPU seconds on one thread.", {"timings": timings}
        )


def _kebi_jobs(about: dict[str, Any], context: Context) -> Iterator[Job]:
    shared = {FOREST: spec(FOREST), PRIOR: spec("HodgeRanker")}
    as_ranks = shared | {TRIMMED: spec(TRIMMED, n_pairs="labels"), FULL: rpc(about["trees"])}
    as_orders = shared | {SMP: spec("SMPRanker", aggregation="tough")}
    for reading, groups, methods, missing in (
        ("ranks", _SEMI_SYNTHETIC, as_ranks, [0]),
        ("orders", (*_SEMI_SYNTHETIC, _REAL), as_orders, [0, 0.3, 0.6]),
    ):
        for group in groups:
            names = [name for name in group if name in (about["datasets"] or group)]
            if names:
                settings = {
                    "names": names,
                    "reading": reading,
                    "methods": methods,
                    "missing": missing,
                }
                settings |= {key: about[key] for key in ("folds", "large_folds")}
                raw = [raw_data("kebi"), *([raw_data("sushi3")] if "sushi" in names else [])]
                yield Job(
                    "evaluate",
                    f"beyond-kebi-{reading}-{group[0]}",
                    "trimrank.study.evaluate.held_out:cross_validate",
                    settings | {"seed": context.seed},
                    {"raw": raw},
                )


def _kebi_items(jobs: list[Job]) -> Iterator[Item]:
    item = partial(_item, "Beyond the papers: the KEBI sets")
    ranks, orders = (
        [job for job in jobs if job.settings["reading"] == r] for r in ("ranks", "orders")
    )
    if ranks:
        caption = (
            f"Spearman of {TRIMMED} with as many comparators as labels; columns read as ranks."
        )
        yield item("table", "4", "trimmed_share", caption, {"scores": ranks})
        caption = (
            "Kendall tau, columns read as ranks, beside the best of six methods in Gkrinias (2023)."
        )
        yield item(
            "table",
            "5",
            "kendall",
            caption,
            {"scores": ranks, "marks": RESOURCES / "kendall-marks.csv"},
        )
    caption = "Rank loss, columns read as orders (the poster's reading); lower is better."
    yield item(
        "table",
        "6",
        "losses",
        caption,
        {"scores": orders, "printed": RESOURCES / "poster-table-1.csv"},
    )
    caption = f"The mean lead of {FOREST} over the data sets, with its paired 95% interval."
    yield item("table", "7", "leads", caption, {"scores": jobs})


def _future_items(designs: dict[str, Any], context: Context) -> Iterator[Item]:
    titles = {name: about["title"] or name for name, about in designs.items()}
    item = partial(
        _item, "Beyond the papers: the thesis's future work (section 7.2)", titles=titles
    )
    options, noisy = [], []
    for name, about in designs.items():
        splits = range(about["splits"] * context.repeats)
        options.append(
            _job(f"future-{name}", name, about, splits, design.future_work(about), context)
        )
        if about["noise_levels"]:
            noisy.append(_job(f"noise-{name}", name, about, splits, design.noise(about), context))
    caption = "Each proposal against the first row of its experiment, with a paired 95% interval."
    yield item("table", "8", "future_work", caption, {"scores": options})
    if noisy:
        caption = "Spearman on clean test rows as the training rows get noisier or lose labels."
        yield item("figure", "3", "noise", caption, {"scores": noisy})
        yield item("table", "9", "noise", caption, {"scores": noisy})
