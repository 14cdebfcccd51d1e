"""The jobs of an own study. Each data set and method has its own, to be cached alone."""

import re
import zlib
from collections.abc import Mapping
from itertools import product
from typing import Any

from trimrank._core.errors import InputError
from trimrank.study.planning.experiments import CrossValidation, Method, NamedData, OwnTable
from trimrank.study.planning.jobs import Context, Job, raw_data
from trimrank.study.planning.user_files import class_files, data_file

_METRICS = ("spearman", "kendall", "rank_loss", "tau_x", "top_1", "ndcg", "regret")


def data_job(
    name: str, given: Mapping[str, Any], section: Mapping[str, Any], context: Context
) -> Job:
    """Reading one entry of `datasets`."""
    options, where = dict(given), f'own.datasets, "{name}"'
    table = OwnTable(name, groups=options.pop("groups", True), folds=options.pop("folds", True))
    needs: list[Any]
    if source := options.pop("source", None):
        if options or any(isinstance(column, str) for column in (table.groups, table.folds)):
            raise InputError(f"{where}: a source takes no file, columns or reading options.")
        table, needs = table._replace(named=NamedData(source, {}, context.seed)), raw_data(source)
    elif "file" in options:
        needs = [data_file(options.pop(k), where) for k in ("file", "features") if k in options]
        table = table._replace(options=options)
    else:
        raise InputError(f"{where}: give it a file, or the name of a source.")
    limits = section["memory_mb"], section["minutes"]
    return Job("read_table", f"own-{_file_name(name)}", table, needs, 1, *limits)


def score_jobs(
    data: list[Job], section: Mapping[str, Any], context: Context, curve: Any = None
) -> list[Job]:
    """Cross-validating the section's methods, or those of its `curve`."""
    n_shards = min(section["shards"], context.repeats * section["folds"])
    protocol = CrossValidation([], context.seed, section["folds"], repeats=context.repeats)
    protocol = protocol._replace(
        metrics=list(dict.fromkeys([section["metric"], *_METRICS])),
        confidence=section["confidence"] and not curve,
        n_pairs=sorted(set(curve["pairs"])) if curve else (),
    )
    limits, jobs = (section["memory_mb"], section["minutes"]), []
    for table, (name, estimator) in product(data, (curve or section)["methods"].items()):
        folders, code = class_files(estimator)
        experiment = protocol._replace(methods=[Method(str(name), estimator)], import_from=folders)
        stem = f"{table.name}.{'curve.' if curve else ''}{_file_name(str(name))}"
        for shard in range(n_shards):
            part = experiment._replace(shard=(shard, n_shards))
            suffix = f".{shard + 1}of{n_shards}" if n_shards > 1 else ""
            jobs.append(Job("evaluate", stem + suffix, part, [table, *code], 1, *limits))
    return jobs


def _file_name(name: str) -> str:
    """Safe in any shell and file system, and different for different names."""
    plain = re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")[:40]
    return plain if plain == name != "" else f"{plain}_{zlib.crc32(name.encode()):08x}"
