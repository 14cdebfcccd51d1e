"""A user's methods on a user's files: the section `own` of a config."""

import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from trimrank.study.planning.jobs import Context, Item, Job
from trimrank.study.planning.user_files import class_files, data_file
from trimrank.study.present.names import METRIC_NAMES


def plan(section: Mapping[str, Any], context: Context) -> list[Item]:
    """The tables and figures. Each data set and method has jobs of its own, to be cached alone."""
    data = {
        str(name): _data_job(str(name), options, section)
        for name, options in section["datasets"].items()
    }
    scores = _score_jobs(data, section["methods"], None, section, context)
    metric, measure = {"metric": section["metric"]}, METRIC_NAMES[section["metric"]]
    protocol = f"{context.repeats} × {section['folds']}-fold cross-validation"

    def item(kind: str, number: int, function: str, caption: str, **inputs: Any) -> Item:
        heading = "Your data" if "data" in inputs else "Comparison"
        settings = {} if "data" in inputs else metric
        path = f"trimrank.study.present.own.{function}"
        return Item(kind, f"O.{number}", caption, path, settings, inputs, heading, ("own",))

    caption = f"Mean scores on held-out rows in {protocol}, best first."
    items = [item("table", 1, "tables:mean_scores", caption, scores=scores)]
    caption = f"{measure} in {protocol}: each fold (dots) and the mean (bar)."
    items.append(item("figure", 1, "figures:fold_scores", caption, scores=scores))
    if len(section["methods"]) > 1:
        caption = (
            f"{measure}: each method's lead over each worse one, on the same folds. The 95% interval "
            "and the t-test allow for the folds' shared training rows (Nadeau and Bengio 2003); p is "
            "adjusted by Holm's method within a data set."
        )
        items.append(item("table", 2, "significance:paired_tests", caption, scores=scores))
    if len(section["methods"]) > 1 and len(data) > 1:
        caption = (
            f"{measure} over the {len(data)} data sets: Wilcoxon's signed-rank test with Holm's "
            "correction, and Friedman's test that all methods rank alike (Demšar 2006). They take "
            "the data sets as independent; with fewer than six, Wilcoxon's cannot reach 5%."
        )
        items.append(item("table", 3, "significance:tests_over_datasets", caption, scores=scores))
    if curve := section["curve"]:
        points = _score_jobs(data, curve["methods"], sorted(set(curve["pairs"])), section, context)
        caption = f"{measure} against the number of pairwise comparators, in {protocol}."
        shown = f"{caption} Bands span one standard deviation of the folds each way."
        items.append(item("figure", 2, "figures:curve", shown, points=points, scores=scores))
        items.append(item("table", 4, "tables:curve", caption, points=points))
    files = list(data.values())
    items.append(
        item("table", 5, "tables:datasets", "The data sets, and how each was read.", data=files)
    )
    caption = "Each label's mean place in the rankings that hold it: 0 is first and 1 is last."
    items.append(item("figure", 3, "figures:labels", f"{caption} At most the best 25.", data=files))
    items.append(item("table", 6, "tables:labels", f"{caption} At most the best 100.", data=files))
    return items


def _data_job(name: str, options: Mapping[str, Any], section: Mapping[str, Any]) -> Job:
    where = f'own.datasets, "{name}"'
    files: dict[str, Path] = {
        key: data_file(options[key], where) for key in ("file", "features") if key in options
    }
    settings = {"name": name, "options": {k: v for k, v in options.items() if k not in files}}
    function = "trimrank.study.sources.user_file:convert"
    limits = {key: section[key] for key in ("memory_mb", "minutes")}
    return Job("convert", f"own-{_file_name(name)}", function, settings, files, **limits)


def _score_jobs(
    data: Mapping[str, Job],
    methods: Mapping[Any, Mapping[str, Any]],
    pairs: list[int] | None,
    section: Mapping[str, Any],
    context: Context,
) -> list[Job]:
    n_shards = min(section["shards"], context.repeats * section["folds"])
    protocol = {"folds": section["folds"], "repeats": context.repeats, "seed": context.seed}
    limits = {key: section[key] for key in ("memory_mb", "minutes")}
    jobs = []
    for dataset, converted in data.items():
        for method, spec in methods.items():
            folders, code = class_files(spec)
            name = f"{converted.name}.{'curve.' if pairs else ''}{_file_name(str(method))}"
            settings = {"dataset": dataset, "method": str(method), "spec": spec, "pairs": pairs}
            jobs += [
                Job(
                    "evaluate",
                    name if n_shards == 1 else f"{name}.{shard + 1}of{n_shards}",
                    "trimrank.study.evaluate.own:evaluate",
                    settings | protocol | {"shard": [shard, n_shards], "folders": folders},
                    {"data": converted, "code": code},
                    **limits,
                )
                for shard in range(n_shards)
            ]
    return jobs


def _file_name(name: str) -> str:
    """Safe in any shell and file system, and different for different names."""
    plain = re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")[:40]
    return plain if plain == name != "" else f"{plain}_{zlib.crc32(name.encode()):08x}"
