"""The share of insecure OMIB states, one of the figures that the simulation is calibrated on."""

import pandas as pd

from trimrank.datasets._omib import _INERTIA, SECURE_ABOVE, solve
from trimrank.study.running.rule import logged
from trimrank.study.sources.stored import load_dataset
from trimrank.study.store import write_frame

with logged(snakemake):
    _, clearing_times = solve(*load_dataset(*snakemake.input.data).X.T[:5], inertia=_INERTIA)
    row = {"dataset": "omib", "insecure": 100 * (clearing_times <= SECURE_ABOVE).mean()}
    write_frame(snakemake.output[0], pd.DataFrame([row]))
