"""Running the rules' scripts in this process, for work that is smaller than starting Python."""

import runpy
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from trimrank.study.plan import Plan
from trimrank.study.planning.jobs import Item, Job, script_of


def build(plan: Plan, steps: Sequence[Job | Item], n_jobs: int = 1) -> None:
    """Make the files of `steps` and of what they need. A file that exists is taken as it is."""
    for step in steps:
        is_stored = isinstance(step, Job) and plan.is_stored(step)
        if is_stored or all(Path(file).exists() for file in plan.files([step])):
            continue
        build(plan, [source for source in step.needs if not isinstance(source, Path)], n_jobs)
        if isinstance(step, Item):
            _run(step.kind, plan, plan.files([step]), item=plan.located(step))
            continue
        inputs = defaultdict[str, list[str]](list)  # the rules name an input after its folder
        for source in step.needs:
            inputs["files" if isinstance(source, Path) else source.folder] += plan.files([source])
        read = {key: inputs[key] for key in ("files", "data", "pairs", "votes")}
        params = {"experiment": step.experiment, "files": read["files"]}
        _run(step.rule, plan, plan.files([step]), read, n_jobs, **params)


def build_page(plan: Plan) -> None:
    """Make the whole study, with its report.html."""
    build(plan, plan.shown)
    _run("page", plan, [f"{plan.folder}/report.html"], plan=plan)


def _run(
    rule: str, plan: Plan, output: list[str], read: Any = (), threads: int = 1, /, **params: Any
) -> None:
    snakemake = SimpleNamespace(output=output, threads=threads, config=plan.config, log=None)
    snakemake.input, snakemake.params = SimpleNamespace(**dict(read)), SimpleNamespace(**params)
    runpy.run_path(str(script_of(rule)), {"snakemake": snakemake})
