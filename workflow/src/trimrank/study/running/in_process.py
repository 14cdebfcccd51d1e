"""Building planned steps in this process, for work that is smaller than starting Python per job."""

from collections.abc import Sequence
from pathlib import Path

from trimrank.study.plan import Plan
from trimrank.study.planning.jobs import Item, Job
from trimrank.study.running.rule import run_call


def build(plan: Plan, steps: Sequence[Job | Item], n_jobs: int = 1) -> None:
    """Make the files of `steps` and of what they need. A file that exists is taken as it is."""
    ordered: list[Job | Item] = [*plan.needed(steps), *(s for s in steps if isinstance(s, Item))]
    for step in ordered:
        files = plan.files([step]) if isinstance(step, Item) else [f"{plan.folder}/{step.path}"]
        if not all(Path(file).exists() for file in files):
            run_call(plan.call(step), files, n_jobs, plan.config)
