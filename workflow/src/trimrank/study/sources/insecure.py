"""The share of insecure OMIB states, one of the figures that the simulation is calibrated on."""

from pathlib import Path

import pandas as pd

from trimrank.datasets._omib import _INERTIA, SECURE_ABOVE, solve
from trimrank.study.sources.stored import load_dataset


def insecure_share(dataset: str, data: Path) -> pd.DataFrame:
    """The job."""
    _, clearing_times = solve(*load_dataset(data).X.T[:5], inertia=_INERTIA)
    return pd.DataFrame(
        [{"dataset": dataset, "insecure": 100 * (clearing_times <= SECURE_ABOVE).mean()}]
    )
