"""What `predict --confidence` writes, and when `fit` suggests `--ties`."""

import argparse
import csv
import io
from typing import Any

import numpy as np
import pandas as pd

from trimrank._core.errors import InputError
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings

DEFAULT_COVERAGE = 0.9
MANY_TIES = 0.15


def add_confidence_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare `--confidence` and `--coverage`."""
    parser.add_argument(
        "--confidence",
        action="store_true",
        help="add the chance that the first label is a best one, and a set that holds a best one",
    )
    parser.add_argument(
        "--coverage",
        metavar="SHARE",
        type=_share,
        help=f"how often the set does so ({DEFAULT_COVERAGE} by default); implies --confidence",
    )


def with_confidence(
    block: pd.DataFrame, arguments: argparse.Namespace, model: Any, X: pd.DataFrame
) -> pd.DataFrame:
    """`block`, the predictions for `X`, and if asked for the columns `chance`, `set_size`, `set`."""
    if not (arguments.confidence or arguments.coverage):
        return block
    ranker = getattr(model, "ranker_", model)
    if not hasattr(ranker, "predict_set"):
        raise InputError(
            f"{arguments.model} is a {type(ranker).__name__}, which gives no confidence. "
            "Fit a ForestRanker (the default), a TrimmedRanker or a PairwiseRanker."
        )
    try:
        ranker._calibration()
    except InputError as error:
        raise InputError(f"{arguments.model}: {error}") from None
    features = X if ranker is model else model.encode(X)
    sets = ranker.predict_set(features, arguments.coverage or DEFAULT_COVERAGE)
    orders = ranker.predict_top(features, ranker.n_labels_)
    columns = pd.Index(ranker.labels_, tupleize_cols=False).get_indexer(orders.ravel())
    members = np.take_along_axis(sets, columns.reshape(orders.shape), axis=1)
    added = {
        "chance": ranker.predict_chance(features).round(4),
        "set_size": sets.sum(axis=1),
        "set": [_joined(order[inside]) for order, inside in zip(orders, members, strict=True)],
    }
    for name, values in added.items():
        while name in block:
            name += "_"
        block[name] = values
    return block


def ties_hint(ranker: Any, Y: Rankings | Preferences) -> str | None:
    """A suggestion, if `ranker` could predict ties and `Y` has many."""
    if getattr(ranker, "ties", True) or (share := _tied_share(Y)) < MANY_TIES:
        return None
    return f"{share:.0%} of the compared pairs are tied. With --ties, the model predicts ties too."


def _tied_share(Y: Rankings | Preferences) -> float:
    if isinstance(Y, Preferences):
        low, high = np.minimum(Y.winners, Y.losers), np.maximum(Y.winners, Y.losers)
        _, pair = np.unique((Y.objects * Y.n_labels + low) * Y.n_labels + high, return_inverse=True)
        margins = np.bincount(pair, np.where(Y.winners == low, Y.weights, -Y.weights))
        return np.count_nonzero(margins == 0) / max(len(margins), 1)
    _, sizes = np.unique(Y.objects * (2 * Y.n_labels + 1) + 2 * Y.ranks, return_counts=True)
    return float(sizes @ (sizes - 1) / max(Y.lengths @ (Y.lengths - 1), 1))


def _joined(labels: np.ndarray) -> str:
    """The labels between bars; one that holds a bar is quoted, as in CSV."""
    text = io.StringIO()
    csv.writer(text, delimiter="|").writerow(labels)
    return text.getvalue().removesuffix("\r\n")


def _share(text: str) -> float:
    try:
        share = float(text)
    except ValueError:
        share = 0
    if not 0 < share <= 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a share above 0 and up to 1, like 0.9")
    return share
