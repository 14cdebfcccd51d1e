"""`trimrank predict`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

import pandas as pd

from trimrank.cli._arguments import add_common, add_output, whole
from trimrank.cli._confidence import add_confidence_arguments, with_confidence
from trimrank.cli._console import (
    check_output,
    given_options,
    load_model,
    row_blocks,
    tell_reading,
)
from trimrank.io._new_rows import read_new
from trimrank.io._options import FILE_OPTIONS
from trimrank.io._write import write_table

EXAMPLES = (
    "drinks.model guests.csv > ranks.csv",
    "films.model users.csv --top 10 -o recommended.xlsx",
)


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("model", metavar="MODEL", help="a file that `trimrank fit` wrote")
    parser.add_argument("data", metavar="DATA", help="a table with the model's feature columns")
    parser.add_argument(
        "-k", "--top", metavar="K", type=whole(1), help="write the best K labels, not all ranks"
    )
    add_confidence_arguments(parser)
    add_output(parser)
    add_common(parser, cores=True, reading=("id", *FILE_OPTIONS))


def run(arguments: Namespace) -> None:
    """Write a rank column per label, or the best labels, after the objects' ids if they have any."""
    check_output(arguments)
    model = load_model(arguments)
    X, summary, notes = read_new(arguments.data, model, **given_options(arguments))
    tell_reading(arguments, summary, notes)
    write_table(_predictions(arguments, model, X), arguments.output, arguments.verbatim)


def _predictions(arguments: Namespace, model: Any, X: pd.DataFrame) -> Iterator[pd.DataFrame]:
    for rows in row_blocks(arguments, len(X), len(model.labels_)):
        if arguments.top:
            block = pd.DataFrame(model.predict_top(X.iloc[rows], arguments.top))
            block.columns = [f"top{k + 1}" for k in range(block.shape[1])]
        else:
            block = pd.DataFrame(model.predict(X.iloc[rows]), columns=list(map(str, model.labels_)))
        block = with_confidence(block, arguments, model, X.iloc[rows])
        if X.index.name is not None:
            name = str(X.index.name)
            while name in block:
                name += "_"
            block.insert(0, name, X.index[rows])
        yield block
