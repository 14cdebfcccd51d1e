"""Files that an earlier release wrote. If one stops opening, add a migration; do not replace it."""

import json
from pathlib import Path

import pandas as pd
import pytest

from trimrank.io import load

FOLDER = Path(__file__).with_name("format-1")
EXPECTED = json.loads((FOLDER / "predictions.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_stored_model_predicts_what_it_did(name):
    X, ranks = EXPECTED[name]
    assert load(FOLDER / f"{name}.model").predict(pd.DataFrame(X)).tolist() == ranks
