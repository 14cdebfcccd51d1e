"""The `verify` target: the published files against their checksums, and against recomputed scores."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from trimrank.study._layout import PACKAGE
from trimrank.study.plan import Plan
from trimrank.study.planning.code import code_files
from trimrank.study.planning.jobs import Job, named_code, sources, upstream
from trimrank.study.published.manifest import PUBLISHED, check_files, read_studies
from trimrank.study.published.provenance import arithmetic
from trimrank.study.published.sample import sample_jobs
from trimrank.study.running.in_process import build
from trimrank.study.store import read_frame

TOLERANCE = 1e-9
# Rankers solve linear systems and sum floats, which another processor rounds in its own way.
RANKERS_ELSEWHERE = 0.01


def verify(config: Mapping[str, Any], n_jobs: int) -> None:
    """Check the config's study if it is published, and otherwise all that are."""
    print(f"{len(check_files()) - 1} files match their checksums.", flush=True)
    studies, here, faults = read_studies(), arithmetic(), []
    for name in [config["study"]] if config["study"] in studies else studies:
        whole = config["verify"] == "all"
        recomputed = _whole(config) if whole else _sample(studies[name], config, n_jobs)
        for job, rows in recomputed:
            file = PUBLISHED / name / job.path
            tolerance = tolerance_of(job, studies[name]["arithmetic"] == here)
            fault = difference(rows, read_frame(file), whole, tolerance)
            agreement = f"{len(rows):,} rows agree within {tolerance:g}"
            print(f"{name}/{job.path}: {fault or agreement}", flush=True)
            faults += [f"{file}: {fault}"] * bool(fault)
    if faults:
        raise ValueError("\n  ".join(["Recomputed scores differ from the published:", *faults]))
    print("Verified.")


def tolerance_of(job: Job, same_arithmetic: bool) -> float:
    """Searches, trees and votes count in whole numbers, and so agree on any machine."""
    files = map(Path, code_files([job.function, *named_code(job)]))
    fits_rankers = any(file.is_relative_to(PACKAGE / "rankers") for file in files)
    return RANKERS_ELSEWHERE if fits_rankers and not same_arithmetic else TOLERANCE


def difference(
    recomputed: pd.DataFrame, published: pd.DataFrame, whole: bool, tolerance: float = TOLERANCE
) -> str:
    """Why the recomputed rows are not among the published ones; empty if they are."""
    if unknown := [column for column in recomputed if column not in published]:
        return f"no column is called {unknown[0]}"
    if not len(recomputed) or (whole and len(recomputed) != len(published)):
        return f"{len(recomputed):,} rows were recomputed, and {len(published):,} published"
    numbers = list(recomputed.select_dtypes(float))
    keys = [column for column in recomputed if column not in numbers]
    pairs = recomputed.reset_index(names="_row").merge(
        published[[*keys, *numbers]], "left", keys, suffixes=("", " published"), indicator=True
    )
    ours, theirs = (
        pairs[[column + suffix for column in numbers]].to_numpy(float, na_value=np.nan)
        for suffix in ("", " published")
    )
    close = np.isclose(ours, theirs, rtol=0, atol=tolerance, equal_nan=True)
    agrees = close.all(axis=1) & (pairs["_merge"] == "both")
    differing = pairs[~agrees.groupby(pairs["_row"]).transform("any")]
    if not len(differing):
        return ""
    at = differing.index[close[differing.index].sum(axis=1).argmax()]
    place = ", ".join(f"{key} {pairs.at[at, key]}" for key in keys if _is_short(pairs.at[at, key]))
    values = [
        f"{column} is {ours[at, c]:.10g}, not {theirs[at, c]:.10g}"
        for c, column in enumerate(numbers)
        if not close[at, c]
    ]
    found = "; ".join(values) if pairs.at[at, "_merge"] == "both" else "no such row is published"
    count = differing["_row"].nunique()
    return f"{count:,} of {len(recomputed):,} rows differ, such as ({place}): {found}"


def _is_short(value: Any) -> bool:
    return len(str(value)) < 40


def _whole(config: Mapping[str, Any]) -> Iterator[tuple[Job, pd.DataFrame]]:
    """Snakemake has recomputed these."""
    plan = Plan(config)
    return ((job, read_frame(Path(plan.folder, job.path))) for job in plan.repeatable)


def _sample(
    record: Mapping[str, Any], config: Mapping[str, Any], n_jobs: int
) -> Iterator[tuple[Job, pd.DataFrame]]:
    with TemporaryDirectory() as scratch:
        plan = Plan(record["config"] | {"raw_data": config.get("raw_data")}, folder=scratch)
        jobs = [job for job in plan.repeatable if job.path in record["files"]]
        if config["verify"] == "offline":
            jobs = [job for job in jobs if not _reads_files(job)]
        seconds = record["cpu_seconds_by_job"]
        for job in sample_jobs(jobs, seconds, config["verify_seconds"], config["seed"]):
            build(plan, [job], n_jobs)
            yield job, read_frame(Path(scratch, job.path))


def _reads_files(job: Job) -> bool:
    return any(
        needed.stage == "fetch" or any(isinstance(source, Path) for source in sources(needed))
        for needed in upstream([job])
    )
