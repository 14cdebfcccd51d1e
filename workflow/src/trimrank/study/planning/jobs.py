"""What a study is made of: items to show, and the jobs that they need.

A job or item names a function as "module:function", so planning imports no heavy library. The
function is called with `settings` and `inputs` as keywords, and `n_jobs` if it takes that. Inputs
arrive as: a DataFrame for a job that wrote a table (a list of such jobs is concatenated), the raw
data folder for `raw_data`, and a Path for other jobs and for files.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# stage: (folder, suffix). A function returns a DataFrame for parquet, a dict of arrays for npz.
STAGES = {
    "fetch": ("raw", "json"),
    "convert": ("data", "npz"),
    "describe": ("statistics", "parquet"),
    "select": ("pairs", "npz"),
    "train": ("votes", "npz"),
    "evaluate": ("scores", "parquet"),
    "measure": ("timings", "parquet"),
    "check": ("checks", "parquet"),
}
RESULT_STAGES = ("describe", "evaluate", "measure")  # all that tables and figures are drawn from
ALL_CORES = 16  # Snakemake lowers this to --cores
FORMATS = {"table": ("csv", "md", "tex", "html"), "figure": ("png", "pdf")}


@dataclass(frozen=True)
class Job:
    """One cached file. `settings` are JSON values; `inputs` are jobs, Paths, or lists of either."""

    stage: str
    name: str
    function: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, Any] = field(default_factory=dict)
    threads: int = 1
    memory_mb: int = 2000
    minutes: int = 30

    @property
    def path(self) -> str:
        """The file, relative to the study's folder."""
        folder, suffix = STAGES[self.stage]
        return f"{folder}/{self.name}.{suffix}"


@dataclass(frozen=True)
class Item:
    """A table (its function returns a DataFrame) or a figure (a matplotlib Figure)."""

    kind: str
    number: str
    caption: str
    function: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, Any] = field(default_factory=dict)
    section: str = "Results"  # its heading in the report
    targets: tuple[str, ...] = ()  # named targets that build it, besides its own name
    notice: str = ""  # a warning that is stamped on every form of it

    @property
    def name(self) -> str:
        """Its file name and target, such as "figure-B.17"."""
        return self.number if self.number == "scorecard" else f"{self.kind}-{self.number}"

    @property
    def title(self) -> str:
        """Such as "Figure B.17"."""
        return "Scorecard" if self.number == "scorecard" else f"{self.kind.title()} {self.number}"

    @property
    def paths(self) -> list[str]:
        """Its files, relative to the study's folder."""
        return [f"{self.kind}s/{self.name}.{suffix}" for suffix in FORMATS[self.kind]]


@dataclass(frozen=True)
class Context:
    """The top of the config, which every part of a study shares."""

    seed: int
    repeats: int
    raw_folder: Path
    stored: Path | None = None  # published results, which stand in for raw data


def raw_data(source: str) -> Job:
    """The input that stands for a source in resources/raw-data.csv, present and verified."""
    return Job("fetch", source, "trimrank.study.sources.raw:fetch", {"source": source}, minutes=10)


def sources(step: Job | Item) -> Iterator[Job | Path]:
    """Every input of `step`."""
    for value in step.inputs.values():
        yield from value if isinstance(value, list | tuple) else [value]


def named_code(step: Job | Item) -> list[str]:
    """The library's classes and functions that the settings of `step` name."""
    return re.findall(r'"(trimrank\.[\w.:]+)"', json.dumps(step.settings))


def upstream(steps: Iterable[Job | Item], skipped: Iterable[str] = ()) -> list[Job]:
    """The jobs among `steps` and all that they need, in an order in which they can run.

    Jobs of the `skipped` stages are left out, with what only they need.
    """
    found: dict[str, Job] = {}

    def visit(step: Job | Item | Path) -> None:
        if isinstance(step, Path):
            return
        if isinstance(step, Job) and (step.stage in skipped or step.path in found):
            known = found.get(step.path, step)
            if known is not step and _identity(known) != _identity(step):
                raise ValueError(f"Two different jobs would both write {step.path}.")
            return
        for source in sources(step):
            visit(source)
        if isinstance(step, Job):
            found[step.path] = step

    for step in steps:
        visit(step)
    return list(found.values())


def _identity(job: Job) -> tuple[Any, ...]:
    return job.function, job.settings, [getattr(source, "path", source) for source in sources(job)]
