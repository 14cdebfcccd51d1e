"""A seeded sample of a study's score jobs, each narrowed to a few of its rows.

Seeds derive from what is computed, never from what else is. So a job with fewer repeats, splits
or conditions writes rows that are also among those of the whole job.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from random import Random
from typing import Any, NamedTuple

from trimrank.study.planning.jobs import Job, named_code, upstream

_REPEATS = 2
# Settings that list independent pieces of work, of which one is kept.
_PIECES = ("train_sizes", "splits", "names", "missing", "conditions", "sizes")


class _Candidate(NamedTuple):
    job: Job
    seconds: dict[str, float]  # expected, of each job that it needs
    traits: set[str]


def sample_jobs(
    jobs: list[Job], cpu_seconds: Mapping[str, float], budget: float, seed: int
) -> list[Job]:
    """First the cheap jobs that try another method or data source, then any that fit `budget`."""
    waiting = [_candidate(job, cpu_seconds, seed) for job in jobs]
    Random(seed).shuffle(waiting)
    chosen: list[Job] = []
    paid: dict[str, float] = {}
    tried: set[str] = set()

    def cost(candidate: _Candidate) -> float:
        return sum(seconds for path, seconds in candidate.seconds.items() if path not in paid)

    while waiting := [c for c in waiting if cost(c) <= budget - sum(paid.values()) or not chosen]:
        best = max(waiting, key=lambda c: len(c.traits - tried) / (cost(c) + 1))
        chosen.append(best.job)
        waiting.remove(best)
        paid |= best.seconds
        tried |= best.traits
    return chosen


def _candidate(job: Job, cpu_seconds: Mapping[str, float], seed: int) -> _Candidate:
    narrow, seconds, traits = _narrow(job, seed), {}, set()
    for whole, part in zip(upstream([job]), upstream([narrow]), strict=True):
        seconds[whole.path] = cpu_seconds.get(whole.path, 0) * _share(whole.settings, part.settings)
        kinds = (str(part.settings.get(key)) for key in ("selector", "source", "max_features"))
        traits |= {part.function, *named_code(part), *kinds}
    return _Candidate(narrow, seconds, traits)


def _narrow(step: Any, seed: int) -> Any:
    if isinstance(step, list):
        return [_narrow(entry, seed) for entry in step]
    if not isinstance(step, Job):
        return step
    inputs = {key: _narrow(value, seed) for key, value in step.inputs.items()}
    return replace(step, settings=_fewer(step.settings, seed), inputs=inputs)


def _fewer(settings: Mapping[str, Any], seed: int) -> dict[str, Any]:
    fewer = dict(settings)
    for key, value in settings.items():
        # Jobs that share a list must keep the same piece of it.
        random = Random(json.dumps([seed, key, value]))
        if key == "repeats":
            fewer[key] = min(value, _REPEATS)
        elif key == "searches":
            fewer[key] = [_fewer(search, seed) for search in value]
        elif key == "trials":
            shuffled = random.sample(value, len(value))
            fewer[key] = list({trial["method"]: trial for trial in shuffled}.values())
        elif key in _PIECES:
            fewer[key] = [random.choice(value)]
    return fewer


def _share(whole: Mapping[str, Any], part: Mapping[str, Any]) -> float:
    share = part["repeats"] / whole["repeats"] if "repeats" in whole else 1.0
    for key in whole.keys() & {*_PIECES, "trials"}:
        share *= len(part[key]) / len(whole[key])
    return share
