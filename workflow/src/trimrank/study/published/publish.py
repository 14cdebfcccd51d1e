"""The `publish` target: a finished study's scores, tables and headline figures, with their record."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from trimrank.study.plan import Plan
from trimrank.study.planning.config import experiment_of
from trimrank.study.planning.jobs import RESULT_STAGES
from trimrank.study.published import _provenance as provenance
from trimrank.study.published.manifest import PUBLISHED, checksums, write_study
from trimrank.study.running.in_process import build
from trimrank.study.store import read_frame, write_frame

_KEPT_FORMS = (".csv", ".md", ".png")


def publish(config: Mapping[str, Any], n_jobs: int) -> None:
    """Replace `results/published/<study>`. What is drawn there is drawn from the scores beside it."""
    if config["scores"] == "published":
        raise ValueError("Redrawn results cannot be published again. Leave out scores=published.")
    plan, name = Plan(config), config["study"]
    record = {
        "commit": provenance.commit(),
        "config": experiment_of(plan.config),
        "packages": provenance.packages(),
        "hardware": provenance.hardware(),
        "arithmetic": provenance.arithmetic(),
        "inputs": provenance.input_checksums(plan),
        **provenance.times(plan),
    }
    with TemporaryDirectory(prefix=".partial-", dir="results") as scratch:
        new = Path(scratch, "new")
        n_tests = _store_results(plan, new)
        _draw(Plan(config, folder=f"{scratch}/drawn", stored=new), new, n_jobs)
        record |= {"n_tests": n_tests, "files": checksums(new)}
        PUBLISHED.mkdir(exist_ok=True)
        if (PUBLISHED / name).exists():
            (PUBLISHED / name).rename(Path(scratch, "old"))
        new.rename(PUBLISHED / name)
        write_study(name, record)
    print(f"Published {len(record['files'])} files in {PUBLISHED / name}.")


def _store_results(plan: Plan, folder: Path) -> int:
    """Copy the tidy tables, and count the distinct rows of scores."""
    scores = []
    for job in plan.needed(plan.shown):
        if job.stage in RESULT_STAGES:
            frame = read_frame(Path(plan.folder, job.path))
            write_frame(folder / job.path, frame, compact=True)
            scores += [frame] * (job.stage == "evaluate")
    return len(pd.concat(scores).drop_duplicates()) if scores else 0


def _draw(plan: Plan, folder: Path, n_jobs: int) -> None:
    items = [i for i in plan.shown if i.kind == "table" or i.name in plan.config["headline"]]
    build(plan, items, n_jobs)
    for path in (path for item in items for path in item.paths if path.endswith(_KEPT_FORMS)):
        (folder / path).parent.mkdir(exist_ok=True)
        shutil.copyfile(Path(plan.folder, path), folder / path)
