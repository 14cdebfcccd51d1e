"""Run one benchmark."""

from pathlib import Path

from trimrank.study.benchmarks import (
    aggregation,
    comparators,
    full_rpc,
    latency,
    scaling,
    selection,
    threads,
    trimming,
)
from trimrank.study.running.rule import logged
from trimrank.study.sources.stored import load_dataset, load_own
from trimrank.study.store import write_frame

with logged(snakemake):
    name, seed, sizes, n_pairs, with_peer = snakemake.params.experiment
    data, n_jobs = [*map(Path, snakemake.input.data)], snakemake.threads
    if name == "comparators":
        timings = comparators.measure(data[0], data[1], sizes, seed, n_jobs)
    elif name == "full-rpc":
        timings = full_rpc.measure(data[0], sizes, seed, n_jobs)
    elif name == "selection":
        timings = selection.measure(data[0], sizes, n_pairs, seed, n_jobs)
    elif name == "trimming":
        timings = trimming.measure([load_own(path) for path in data], seed, n_jobs)
    elif name == "threads":
        movielens, omib = (load_dataset(path) for path in data)
        timings = threads.measure(
            movielens[: sizes["movielens"]], omib[: sizes["omib"]], seed, n_jobs
        )
    elif name == "aggregation":
        timings = aggregation.measure([15, 30, 100, 300], 21, 10, with_peer, seed)
    else:
        timings = {"latency": latency, "scaling": scaling}[name].measure(seed, n_jobs)
    write_frame(snakemake.output[0], timings)
