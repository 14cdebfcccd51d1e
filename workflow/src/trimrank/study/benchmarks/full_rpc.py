"""Time and memory of full RPC on MovieLens."""

from pathlib import Path

import pandas as pd

from trimrank.study.evaluate.clock import peak_gigabytes, wall_and_cpu
from trimrank.study.sources.stored import load_dataset
from trimrank.study.votes.pair_votes import Ballots
from trimrank.study.votes.train import collect_ballots


def measure(movielens: Path, train_sizes: dict[str, int], seed: int, n_jobs: int) -> pd.DataFrame:
    """The job. Its process does nothing else, so the peak is this work's."""
    data, size = load_dataset(movielens), train_sizes["movielens"]

    def train() -> list[Ballots]:
        return collect_ballots(
            *(data[:size], data[size:]),
            seed=seed,
            max_features="sqrt",
            min_splits=[2],
            forest_sizes=[500],
            kept=[[2, 500]],
            n_jobs=n_jobs,
        )

    wall, cpu, (ballots,) = wall_and_cpu(train)
    row = {"Pairs": len(ballots.codes), "Threads": n_jobs, "Seconds": wall, "CPU seconds": cpu}
    return pd.DataFrame([row | {"Peak memory, GB": peak_gigabytes()}])
