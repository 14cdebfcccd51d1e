"""What is compared and how, and the jobs that follow from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from trimrank.study.planning.jobs import Job

MAX_FEATURES = ("one", "sqrt", "all")


def tries_of(max_features: str, n_features: int) -> int:
    """K as a count, for one of `MAX_FEATURES`."""
    return round(n_features ** {"one": 0, "sqrt": 0.5, "all": 1}[max_features])


class Condition(NamedTuple):
    """The chance that an object loses each of its labels, and each of its remaining pairs."""

    missing_labels: float = 0.0
    missing_preferences: float = 0.0

    @property
    def name(self) -> str:
        """Such as "complete" or "30% missing labels"."""
        parts = [
            f"{100 * share:g}% {field.replace('_', ' ')}"
            for field, share in self._asdict().items()
            if share
        ]
        return ", ".join(parts) or "complete"


@dataclass(frozen=True)
class Source:
    """Data that are quicker to read than to cache.

    `function` ("module:function") is called with `settings` and `inputs`, as that of a job is. It
    returns an object with the features `X` and with `Y`, `Rankings` or `Preferences`.
    """

    function: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Comparison:
    """Methods, by name, and the protocol that they share.

    A method is {"class": import path, "params": {...}}, where a param may be such a mapping too. If
    it also has "conditions", a list of their names, it runs only under those.
    """

    methods: Mapping[str, Mapping[str, Any]]
    seed: int
    conditions: Sequence[Condition] = (Condition(),)
    folds: int = 10
    repeats: int = 1

    def scores(self, name: str, dataset: str, data: Job | Source, **options: Any) -> Job:
        """The job that writes `scores/<name>.parquet`.

        Options: `columns`, constants to add to each row; `watch`, files whose change reruns the
        job; and a job's `threads`, `memory_mb` and `minutes`.
        """
        return self._job("evaluate", name, dataset, data, **options)

    def timings(self, name: str, dataset: str, data: Job | Source, **options: Any) -> Job:
        """Like `scores`, for the CPU time (fit_seconds, predict_seconds) of the first fold."""
        return self._job("measure", name, dataset, data, **options)

    def _job(
        self,
        stage: str,
        name: str,
        dataset: str,
        data: Job | Source,
        columns: Mapping[str, Any] | None = None,
        watch: Sequence[Any] = (),
        **resources: int,
    ) -> Job:
        if isinstance(data, Job):
            data = Source("trimrank.study.sources.stored:load_dataset", inputs={"path": data})
        settings = {
            "dataset": dataset,
            "reader": data.function,
            "reader_settings": data.settings,
            "columns": columns or {},
            "methods": self.methods,
            "conditions": [list(condition) for condition in self.conditions],
            "seed": self.seed,
            "folds": self.folds,
            "repeats": self.repeats,
            "timed": stage == "measure",
        }
        inputs = {**data.inputs, "watch": list(watch)}
        function = "trimrank.study.evaluate.loop:run_job"
        return Job(stage, name, function, settings, inputs, **resources)
