"""`trimrank evaluate`."""

from argparse import ArgumentParser, Namespace
from typing import Any

import numpy as np
import pandas as pd

from trimrank._core.errors import InputError
from trimrank.cli._arguments import DATA_HELP, add_common, add_output
from trimrank.cli._console import (
    check_output,
    given_options,
    load_model,
    read_data,
    row_blocks,
    tell,
)
from trimrank.io._limits import listed
from trimrank.io._objects import match_names, model_features
from trimrank.io._options import flag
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
    data = read_data(arguments, _options(arguments, model))
    X = model_features(data.X, model, arguments.data)
    columns = _label_columns(arguments, model, data.Y.names or ())
    blocks = []
    for rows in row_blocks(arguments, len(X), max(len(columns), len(model.labels_))):
        predicted = model.predict(X.iloc[rows])
        ranks = np.where(columns < 0, predicted.shape[1] + 1, predicted[:, columns])
        truth = data.Y[rows]
        blocks.append(pd.DataFrame({name: score(truth, ranks) for name, score in METRICS.items()}))
    scores = pd.concat(blocks).dropna(how="all")
    if scores.empty:
        raise InputError(f"{arguments.data}: no row puts one label before another.")
    means = pd.DataFrame([{"objects": len(scores), **scores.mean().round(6)}])
    write_table([means], arguments.output)


def _options(arguments: Namespace, model: Any) -> dict[str, Any]:
    """Those of `fit`, unless the user lays this file out anew."""
    given = given_options(arguments)
    if given.keys() & {"shape", "labels", "columns"}:
        return given
    kept = {k: v for k, v in getattr(model, "read_options_", {}).items() if k not in given}
    if kept:
        words = (f"{flag(k)} {v if isinstance(v, str) else ','.join(v)}" for k, v in kept.items())
        tell(arguments, f"Reading as for fit: {' '.join(words)}")
    return kept | given


def _label_columns(arguments: Namespace, model: Any, names: tuple[Any, ...]) -> np.ndarray:
    """For each label of the file, its column in the predictions, or -1."""
    if model.labels_.dtype.kind in "iu" and len(names) == len(model.labels_):
        tell(arguments, "The model's labels have no names, so they are matched by position.")
        return np.arange(len(names))
    columns = np.array(match_names(names, model.labels_.tolist()))
    unknown = [name for name, column in zip(names, columns, strict=True) if column < 0]
    if len(unknown) == len(names):
        raise InputError(
            f"{arguments.data} ranks {listed(names, 4)}, but the model knows {listed(model.labels_, 4)}."
        )
    if unknown:
        tell(arguments, f"Labels that the model never saw are predicted last: {listed(unknown)}")
    return columns
