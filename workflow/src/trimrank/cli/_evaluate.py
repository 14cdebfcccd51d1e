"""`trimrank evaluate`."""

from argparse import ArgumentParser, Namespace

import numpy as np
import pandas as pd

from trimrank._core.errors import InputError
from trimrank.cli._arguments import DATA_HELP, add_common, add_output
from trimrank.cli._console import (
    check_output,
    given_options,
    load_model,
    row_blocks,
    tell,
    tell_reading,
)
from trimrank.io._limits import listed
from trimrank.io._new_rows import read_test
from trimrank.io._write import write_table
from trimrank.metrics._scores import METRICS

EXAMPLES = (
    "drinks.model held-out.csv",
    "films.model new-ratings.csv --features users.csv",
)


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("model", metavar="MODEL", help="a file that `trimrank fit` wrote")
    parser.add_argument("data", metavar="DATA", help=DATA_HELP)
    add_output(parser)
    add_common(parser, cores=True)


def run(arguments: Namespace) -> None:
    """Write one row: how many objects were scored, and the mean of each metric."""
    check_output(arguments)
    model = load_model(arguments)
    data = read_test(arguments.data, model, **given_options(arguments))
    tell_reading(arguments, data.summary, data.notes)
    unknown = (data.Y.names or ())[len(model.labels_) :]
    if unknown:
        tell(arguments, f"Labels that the model never saw are predicted last: {listed(unknown)}")
    blocks = []
    for rows in row_blocks(arguments, len(data.X), data.Y.n_labels):
        predicted = model.predict(data.X.iloc[rows])
        ranks = np.pad(
            predicted, [(0, 0), (0, len(unknown))], constant_values=len(model.labels_) + 1
        )
        truth = data.Y[rows]
        blocks.append(pd.DataFrame({name: score(truth, ranks) for name, score in METRICS.items()}))
    scores = pd.concat(blocks).dropna(how="all")
    if scores.empty:
        raise InputError(f"{arguments.data}: no row puts one label before another.")
    means = pd.DataFrame([{"objects": len(scores), **scores.mean().round(6)}])
    write_table([means], arguments.output)
