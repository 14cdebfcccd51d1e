"""The data sets of the poster's study."""

from pathlib import Path

import numpy as np

from trimrank.datasets._bundled import load_bundled
from trimrank.datasets._dataset import Dataset
from trimrank.datasets._kebi import KEBI_SETS, load_kebi
from trimrank.datasets._sushi import load_sushi
from trimrank.rankers._feature_scale import FeatureScale


def load(name: str, reading: str, folder: Path = Path()) -> Dataset:
    """A KEBI set as it is. Those come normalised, so the other sets are standardised to match."""
    if name in KEBI_SETS:
        return load_kebi(folder, name, reading)
    data = load_sushi(folder, "a") if name == "sushi" else load_bundled(name.partition("-")[2])
    return Dataset(FeatureScale.of(data.X).apply(data.X, np.float64), data.Y, data.feature_names)
