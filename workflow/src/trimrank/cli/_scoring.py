"""What `evaluate` and `explain` share: known rankings, and a score for each of their objects."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any, NamedTuple

import numpy as np

from trimrank._core.errors import InputError
from trimrank.cli._console import given_options, tell, tell_reading, ticking
from trimrank.io import RankingData, read_test
from trimrank.io._limits import listed
from trimrank.metrics._named import named_metric
from trimrank.rankings._preferences import Preferences
from trimrank.rankings._rankings import Rankings
from trimrank.rankings._records import take_rows


class Truth(NamedTuple):
    Y: Rankings | Preferences
    counts: np.ndarray  # how many objects each row stands for
    costs: np.ndarray | None  # the raw score of each entry of Y, lower being better

    @classmethod
    def of(cls, data: RankingData) -> "Truth":
        """A failure that has no score, such as "DNF", costs as much as the file's worst score."""
        counts, costs = np.ones(len(data.Y)) if data.weights is None else data.weights, data.scores
        if costs is not None:
            costs = -costs if data.higher_is_better else costs
            known = np.isfinite(costs)
            costs = np.where(known, costs, costs[known].max()) if known.any() else None
        return cls(data.Y, counts, costs)

    def take(self, rows: Any) -> "Truth":
        """Some of the rows."""
        costs = None if self.costs is None else self.costs[take_rows(self.Y.indptr, rows)[1]]
        return Truth(self.Y[rows], self.counts[rows], costs)

    def score(self, metric: str, ranks: np.ndarray) -> np.ndarray:
        """Each object's score, or NaN. Labels beyond the columns of `ranks` are predicted last."""
        unknown = self.Y.n_labels - ranks.shape[1]
        ranks = np.pad(ranks, [(0, 0), (0, unknown)], constant_values=ranks.shape[1] + 1)
        if not metric.startswith("regret"):
            return named_metric(metric).rows(self.Y, ranks)
        assert isinstance(self.Y, Rankings)
        costs = np.full(ranks.shape, np.nan)
        costs[self.Y.objects, self.Y.labels] = self.costs
        return named_metric(metric).rows(costs, ranks)

    def mean(self, scores: np.ndarray) -> float:
        """The mean over the objects that have a score, or NaN."""
        if not (scored := ~np.isnan(scores)).any():
            return np.nan
        return float(np.average(scores[scored], weights=self.counts[scored]))


def read_known(arguments: Namespace, model: Any) -> RankingData:
    """Read the command's file as the model's was read, and say how."""
    with ticking(arguments, "Reading"):
        data = read_test(arguments.data, model, **given_options(arguments))
    tell_reading(arguments, data.summary, data.notes)
    if unknown := (data.Y.names or ())[len(model.labels_) :]:
        tell(arguments, f"Labels that the model never saw are predicted last: {listed(unknown)}")
    return data


def chosen_metric(arguments: Namespace, model: Any, truth: Truth) -> str:
    """The name of the metric that decides, once it is clear that the file can be scored by it."""
    metric = arguments.metric or ("tau_x" if getattr(model, "ties", False) else "spearman")
    if metric.startswith("regret") and truth.costs is None:
        raise InputError(
            f"{arguments.data}: regret needs raw scores, such as run times, and this file was read "
            "as ranks. If its numbers are scores, pass --best low or --best high."
        )
    return metric


def nothing_to_score(arguments: Namespace) -> InputError:
    """The error for a file whose rows order nothing."""
    return InputError(f"{arguments.data}: no row puts one label before another.")


def add_metric(parser: ArgumentParser, purpose: str) -> None:
    """Declare `--metric`."""

    def parse(name: str) -> str:
        try:
            named_metric(name)
        except InputError as error:
            raise ArgumentTypeError(str(error)) from None
        return name

    parser.add_argument(
        "--metric",
        metavar="NAME",
        type=parse,
        help=f"{purpose}: spearman (the default), tau_x (the default with ties), kendall, "
        "rank_loss, ndcg, regret, or top_K, ndcg_K, regret_K for the first K places",
    )
